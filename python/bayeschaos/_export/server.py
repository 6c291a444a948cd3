"""A posterior behind UM-Bridge's protocol, version 1.0: JSON over HTTP."""

import json
import socket
from http.server import BaseHTTPRequestHandler
from ipaddress import ip_address
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from bayeschaos._arrays import Array
from bayeschaos._errors import RowError
from bayeschaos.posterior import Posterior

_MOST_BYTES = 4_000_000
_SUPPORT = {"Evaluate": True, "Gradient": True, "ApplyJacobian": True, "ApplyHessian": False}


class RequestError(Exception):
    def __init__(self, message: str, kind: str = "InvalidInput", status: int = 400) -> None:
        self.status, self.reply = status, {"error": {"type": kind, "message": message}}


def _vector(given: Any, size: int, what: str) -> Array:
    numbers = isinstance(given, list) and all(isinstance(each, float) for each in given)
    if not (numbers and len(given) == size and np.isfinite(given).all()):
        raise RequestError(f"{what} must be a list of {size} finite numbers")
    return np.array(given)


def _reply(posterior: Posterior, call: str, request: dict[str, Any]) -> dict[str, Any]:
    """The inputs are one vector, and so are the outputs."""
    inputs, outputs = len(posterior.inputs), len(posterior.outputs)
    facts = {
        "ModelInfo": {"support": _SUPPORT},
        "InputSizes": {"inputSizes": [inputs]},
        "OutputSizes": {"outputSizes": [outputs]},
    }
    if call in facts:
        return facts[call]  # type: ignore[return-value]
    if not _SUPPORT.get(call):
        raise RequestError("the model does not support this call", "UnsupportedFeature")
    vectors, config = request.get("input"), request.get("config") or {}
    if not (isinstance(vectors, list) and len(vectors) == 1 and isinstance(config, dict)):
        raise RequestError("the input must be a list of one vector, and the config an object")
    x = _vector(vectors[0], inputs, "the input's vector")[None]
    quantity = config.get("quantity", "value")
    if quantity != "value" and (quantity, call) != ("std", "Evaluate"):
        raise RequestError("the config's quantity is 'value', or for Evaluate also 'std'")
    if call == "Evaluate":
        found = posterior(x) if quantity == "value" else posterior.predict(x).std
        return {"output": [found.ravel().tolist()]}
    if (request.get("inWrt"), request.get("outWrt")) != (0, 0):
        raise RequestError("inWrt and outWrt must be 0, since there is one vector of each")
    slopes = posterior.gradient(x).reshape(outputs, inputs)
    if call == "Gradient":
        return {"output": (_vector(request.get("sens"), outputs, "sens") @ slopes).tolist()}
    return {"output": (slopes @ _vector(request.get("vec"), inputs, "vec")).tolist()}


class Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128

    def __init__(self, posterior: Posterior, name: str, host: str, port: int) -> None:
        self.posterior, self.name = posterior, name
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise ValueError(f"cannot listen on {host}, port {port}: {error.strerror}") from None
        address, port = self.socket.getsockname()[:2]
        self.local, self.hosts = ip_address(address).is_loopback, {"localhost", host, address}
        self.url = f"http://{f'[{address}]' if ':' in address else address}:{port}"


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version, timeout, disable_nagle_algorithm = "HTTP/1.1", 30, True

    def do_GET(self) -> None:
        try:
            status, text = 200, self._answer()
        except RequestError as error:
            status, text, self.close_connection = error.status, json.dumps(error.reply), True
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(text)))
        self.send_header("Connection", "close" if self.close_connection else "keep-alive")
        self.end_headers()
        self.wfile.write(text.encode())

    do_POST = do_GET

    def _answer(self) -> str:
        server, body = self.server, self._body()
        try:
            # A web page could otherwise reach a local server under a name of its own.
            host = urlsplit(f"//{self.headers.get('Host', 'localhost')}").hostname
            if server.local and host not in server.hosts:
                raise RequestError("this server answers only as localhost", status=403)
            if self.path == "/Info":
                return json.dumps({"protocolVersion": 1.0, "models": [server.name]})
            if not isinstance(request := json.loads(body, parse_int=float), dict):
                raise RequestError("the request must be a JSON object")
            if request.get("name") != server.name:
                raise RequestError(f"the only model is {server.name!r}", "ModelNotFound")
            return json.dumps(_reply(server.posterior, self.path[1:], request), allow_nan=False)
        except RowError as error:
            raise RequestError(error.cause) from None
        except (ValueError, RecursionError) as error:
            raise RequestError(f"the request cannot be answered: {error}") from None

    def _body(self) -> bytes:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not (length.isdecimal() and len(length) < 20):
            raise RequestError("the request needs a Content-Length", status=411)
        if int(length) <= _MOST_BYTES:
            return self.rfile.read(int(length))
        # A client that is still sending would miss the reply, so a moderate excess is read.
        for left in range(int(length), 0, -_MOST_BYTES) if int(length) < 25 * _MOST_BYTES else ():
            self.rfile.read(min(left, _MOST_BYTES))
        raise RequestError(f"a request may have at most {_MOST_BYTES:,} bytes", status=413)

    def log_message(self, *_: Any) -> None:
        """A sampler makes millions of calls."""
