"""Serve the tracker at the root of HOST PORT, through Roundup's WSGI handler."""

import sys
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

from roundup.cgi.wsgi_handler import RequestDispatcher


class ThreadedServer(ThreadingMixIn, WSGIServer):
    request_queue_size = 64  # several tabs connect at once


host, port = sys.argv[1:]
make_server(host, int(port), RequestDispatcher("tracker"), ThreadedServer).serve_forever()
