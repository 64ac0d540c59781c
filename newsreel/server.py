"""Runs the HTTP server.

Cheroot hands a request's body over as it arrives, so an upload is written to disk just once.
"""

import errno
from typing import Any

from cheroot import wsgi
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from analysis.errors import NewsreelError

THREADS = 64  # each video that is playing holds one


class CannotListen(NewsreelError):
    pass


class _Gateway(wsgi.Gateway_10):
    def start_response(self, status: str, headers: Any, exc_info: Any = None) -> Any:
        # To keep the connection, Cheroot would read all the rest of a refused upload into memory.
        if self.req.chunked_read or getattr(self.req.rfile, "remaining", 0) > 1_000_000:
            self.req.close_connection = True
        return super().start_response(status, headers, exc_info)


def bind_server(port: int) -> wsgi.Server:
    server = wsgi.Server(
        (settings.BIND, port), get_wsgi_application(), THREADS, request_queue_size=128, timeout=60, shutdown_timeout=1
    )
    server.gateway = _Gateway
    server.max_request_header_size = 64_000
    server.keep_alive_conn_limit = 200
    try:
        server.prepare()
    except OSError as error:
        taken = f"Errno {errno.EADDRINUSE}" in str(error)
        reason = "another program is using it. Choose another with --port" if taken else error
        raise CannotListen(f"Cannot listen on port {port} of {settings.BIND}: {reason}.") from error
    return server
