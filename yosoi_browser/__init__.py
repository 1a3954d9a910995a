"""Crawl JavaScript-heavy sites into verified records."""
