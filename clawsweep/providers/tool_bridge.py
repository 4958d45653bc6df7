"""The MCP server command that an agent starts. It only relays its input and output to `tool_server` in clawsweep.

It runs as a script, once for each model call, so it imports nothing of the package.
"""

import os
import socket
import sys
import threading


def relay(address_file: str) -> None:
    with open(address_file, encoding="ascii") as file:
        port, key = file.read().split()
    connection = socket.create_connection(("127.0.0.1", int(port)))
    connection.sendall(f"{key}\n".encode())

    def send_input() -> None:
        while data := os.read(0, 1 << 16):
            connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)

    threading.Thread(target=send_input, daemon=True).start()
    while data := connection.recv(1 << 16):
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    relay(sys.argv[1])
