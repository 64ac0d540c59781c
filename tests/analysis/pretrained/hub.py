"""A stand-in for huggingface.co that serves one model."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from safetensors.numpy import save

NAME, COMMIT = "example/model", "1" * 40
WEIGHTS = save({"weight": np.arange(750_000, dtype=np.float32)})
FILES = {"config.json": b"{}", "model.safetensors": WEIGHTS, "pytorch_model.bin": b"unwanted"}


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.served, self.asked, self.offsets = [], [], []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        name = path.rpartition("/")[2]
        if "/resolve/" in path:
            body = FILES[name]
        elif "/tree/" in path:
            tree = [{"type": "file", "path": file, "size": len(data), "oid": file} for file, data in FILES.items()]
            body = json.dumps(tree).encode()
        else:
            body = json.dumps({"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": file} for file in FILES]}).encode()
        offset = int(self.headers.get("Range", "0").removeprefix("bytes=").partition("-")[0])
        self.send_response(401 if NAME not in path else 206 if offset else 200)
        self.send_header("Content-Length", str(len(body) - offset))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        if self.command == "GET":
            self.server.served += [name] if name in FILES else []
            self.server.offsets += [offset] if body is WEIGHTS else []
            self.wfile.write(body[offset:])

    do_GET = do_HEAD

    def log_message(self, *arguments):
        pass
