"""SFTP, FTP and HTTP servers on loopback, each on a thread and over a folder that the test writes to."""

import asyncio
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import quote

import asyncssh
from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler, TLS_FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer

PASSWORD = "p@ss/w:rd#kept-0ut"
LOGIN = f"sender:{quote(PASSWORD, safe='')}"


@contextmanager
def sftp_server(folder, keys):
    """It takes `PASSWORD`, and the key that it writes into the folder `keys` beside a known_hosts file."""
    host_key, user_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
    server = SimpleNamespace(logins=[], connections=[], user_key=user_key, before_read=lambda: None)

    class Logins(asyncssh.SSHServer):
        def connection_made(self, connection):
            server.connections.append(connection)

        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            server.logins.append(username)
            return password == PASSWORD

    class Files(asyncssh.SFTPServer):
        def __init__(self, channel):
            super().__init__(channel, chroot=bytes(folder))

        def read(self, *arguments):
            server.before_read()
            return super().read(*arguments)

    async def listen():
        allowed = asyncssh.import_authorized_keys(user_key.export_public_key().decode())
        options = {"server_host_keys": [host_key], "authorized_client_keys": allowed, "gss_host": None}
        return await asyncssh.listen("127.0.0.1", 0, server_factory=Logins, sftp_factory=Files, **options)

    async def stop():
        listener.close()
        for connection in server.connections:
            connection.abort()
        await listener.wait_closed()

    loop = asyncio.new_event_loop()
    listener = loop.run_until_complete(listen())
    server.port = listener.get_port()
    keys.mkdir(parents=True, exist_ok=True)
    user_key.write_private_key(keys / "key")
    (keys / "known_hosts").write_text(f"[127.0.0.1]:{server.port} {host_key.export_public_key().decode()}")
    server.stop = lambda: asyncio.run_coroutine_threadsafe(stop(), loop).result()
    (thread := threading.Thread(target=loop.run_forever)).start()
    try:
        yield server
    finally:
        server.stop()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()


@contextmanager
def ftp_server(folder, certificate=None, without=()):
    """With a certificate it insists on TLS. `without` names the commands that it does not know."""

    class Handler(TLS_FTPHandler if certificate else FTPHandler):
        authorizer = DummyAuthorizer()
        auth_failed_timeout = 0
        certfile, tls_control_required, tls_data_required = certificate, True, True

    Handler.proto_cmds = {name: command for name, command in Handler.proto_cmds.items() if name not in without}
    Handler.authorizer.add_user("sender", PASSWORD, str(folder))
    listener, stopping = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop()), threading.Event()

    def serve():
        while not stopping.is_set():
            listener.ioloop.loop(timeout=0.02, blocking=False)
        listener.close_all()

    def stop():
        stopping.set()
        thread.join()

    (thread := threading.Thread(target=serve)).start()
    try:
        yield SimpleNamespace(port=listener.address[1], stop=stop, authorizer=Handler.authorizer)
    finally:
        stop()


@contextmanager
def web_server(folder):
    """It notes each request. A test may have it leave out headers, refuse HEAD, or stop before a file's end."""
    server = SimpleNamespace(requests=[], hidden_headers=(), refuses_head=False, cuts=False)

    class Handler(SimpleHTTPRequestHandler):
        def do_HEAD(self):
            return self.send_error(405) if server.refuses_head else super().do_HEAD()

        def send_header(self, name, value):
            if name not in server.hidden_headers:
                super().send_header(name, value)

        def copyfile(self, source, target):
            target.write(source.read()[: -3 if server.cuts else None])

        def log_message(self, *arguments):
            server.requests.append(f"{self.command} {self.path}")

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as listener:
        server.url = f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            listener.shutdown()
