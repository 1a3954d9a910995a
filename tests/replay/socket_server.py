"""Just enough of a WebSocket server: short text frames."""

import base64
import contextlib
import hashlib
import socketserver
import threading

GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class SocketServer(socketserver.ThreadingTCPServer):
    """Sends `greeting`, and then `reply(text)` to each message."""

    daemon_threads = True

    def __init__(self, greeting, reply):
        super().__init__(("127.0.0.1", 0), Handler)
        self.greeting, self.reply, self.connections = greeting, reply, 0
        self.url = f"ws://127.0.0.1:{self.server_address[1]}/live"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.connections += 1
        with contextlib.suppress(ConnectionError):
            while line := self.rfile.readline().strip():
                if line.lower().startswith(b"sec-websocket-key"):
                    accept = base64.b64encode(hashlib.sha1(line.split()[1] + GUID).digest())
            self.wfile.write(
                b"HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
                b"Sec-WebSocket-Accept: %b\r\n\r\n" % accept
            )
            self.say(self.server.greeting)
            while (head := self.rfile.read(6))[:1] == b"\x81":
                masked = self.rfile.read(head[1] & 127)
                text = bytes(byte ^ head[2 + i % 4] for i, byte in enumerate(masked)).decode()
                self.say(self.server.reply(text))

    def say(self, text):
        self.wfile.write(bytes([0x81, len(text)]) + text.encode())
