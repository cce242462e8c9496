"""A server on 127.0.0.1 that passes requests on to another, and spoils the answers that a file's name asks for.

    front.py PORT_BEHIND ROOT LOG

It writes its own port to LOG, and then a line for each GET of a file. ROOT is the folder that the other server serves.
"""
import collections
import email.utils
import gzip
import hashlib
import http.client
import http.server
import pathlib
import re
import sys
import threading

PORT_BEHIND, ROOT, LOG = int(sys.argv[1]), pathlib.Path(sys.argv[2]), open(sys.argv[3], "a", buffering=1)
asked = collections.Counter()


def with_other_etags(headers, body):
    """A bucket that is encrypted with KMS has ETags that look like MD5s, and are not."""
    def other(found):
        return hashlib.md5(found[0]).hexdigest().encode()

    headers = [(name, re.sub(b"[0-9a-f]{32}", other, value.encode()).decode() if name.lower() == "etag" else value)
               for name, value in headers]
    return headers, re.sub(b"(?<=<ETag>&#34;)[0-9a-f]{32}", other, body)


def in_chunks(body):
    pieces = [body[start:start + 1000] for start in range(0, len(body), 1000)]
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in [*pieces, b""])


class Front(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, status, headers=(), body=b""):
        self.send_response_only(status)
        for name, value in headers or [("Content-Length", "0")]:
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    def ask_behind(self):
        connection = http.client.HTTPConnection("127.0.0.1", PORT_BEHIND)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        connection.request(self.command, self.path, sent or None, dict(self.headers))
        response = connection.getresponse()
        headers = [each for each in response.getheaders() if each[0] != "Transfer-Encoding"]
        return response.status, dict(headers), response.read()

    def do_GET(self):
        path, _, query = self.path.partition("?")
        name = pathlib.PurePath(path).stem if self.command == "GET" else ""
        if self.command == "GET" and "." in path:
            asked[path] += 1
            print("GET", path, file=LOG)
        if name == "moved":
            target = "signed.csv?sig=" + (query or "WRONGSECRET")
            return self.answer(302, [("Location", target), ("Content-Length", "0")])
        if name == "signed" and (query != "sig=URLSECRET" or "SECRET" in self.headers.get("Referer", "")):
            return self.answer(403)
        if name == "private" and self.headers.get("Authorization") != (ROOT / "login").read_text():
            return self.answer(403)
        if name == "down" or name == "busy" and asked[path] < 3 or self.command == "HEAD" and "headless" in path:
            return self.answer(503)
        if name == "dropped":
            self.close_connection = True
            return None
        status, headers, body = self.ask_behind()
        if name == "replaced":
            (ROOT / path[1:]).write_bytes(body.replace(b"a", b"b"))
        if name == "partial":
            status, body = 206, body[:body.index(b"\n", len(body) // 2) + 1]
            headers["Content-Length"] = len(body)
        if name == "packed" or "encoded" in path:
            body = gzip.compress(body) if name == "packed" else body
            headers["Content-Encoding"] = "gzip"
        if name in ("chunked", "packed"):
            body, headers["Transfer-Encoding"] = in_chunks(body), "chunked"
            del headers["Content-Length"]
        if "fresh" in path:
            headers["Last-Modified"] = email.utils.formatdate(usegmt=True)
        headers, body = with_other_etags(headers.items(), body) if path.startswith("/kms") else (headers.items(), body)
        self.answer(status, headers, body[:len(body) // 2] if name in ("cut", "stalled") else body)
        if name == "stalled":
            threading.Event().wait()

    do_HEAD = do_PUT = do_GET


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Front)
print(f"127.0.0.1:{server.server_port}", file=LOG)
server.serve_forever()
