"""A relay on 127.0.0.1 that breaks some of its links.

    relay.py PORT_BEHIND CUTS LOG

It writes its own port to LOG. The file CUTS holds two numbers: how many more links to break, and how many bytes the
server may send through each of those.
"""
import pathlib
import select
import socket
import sys
import threading

PORT_BEHIND, CUTS = int(sys.argv[1]), pathlib.Path(sys.argv[2])


def relay(client, allowed):
    with client, socket.create_connection(("127.0.0.1", PORT_BEHIND)) as server:
        while allowed > 0:
            sender = select.select([client, server], [], [])[0][0]
            piece = sender.recv(min(allowed, 1 << 16))
            if not piece:
                return
            (server if sender is client else client).sendall(piece)
            allowed -= len(piece) if sender is server else 0


listener = socket.create_server(("127.0.0.1", 0))
pathlib.Path(sys.argv[3]).write_text(f"127.0.0.1:{listener.getsockname()[1]}\n")
while True:
    link = listener.accept()[0]
    links, size = map(int, CUTS.read_text().split())
    CUTS.write_text(f"{max(links - 1, 0)} {size}")
    threading.Thread(target=relay, args=(link, size if links else sys.maxsize), daemon=True).start()
