"""`bayeschaos serve`, on a free port of the loopback address."""

import http.client
import json
import subprocess
import sys

import numpy as np
import pytest
import umbridge
from numpy.testing import assert_allclose

import bayeschaos as bc
from handing_on import SAVED, model


@pytest.fixture(scope="module")
def url():
    command = [sys.executable, "-m", "bayeschaos", "serve", SAVED / "v3-plain.bcm", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[3]
        server.terminate()


def test_the_client_gets_the_same_values(url):
    assert url.startswith("http://127.0.0.1:")
    post, client, x = model("v3-plain"), umbridge.HTTPModel(url, "forward"), [0.5, 1]
    assert (client.get_input_sizes(), client.get_output_sizes()) == ([2], [2])
    assert client([x]) == [post(x).tolist()]
    assert client([x], {"quantity": "std"}) == [post.predict(x).std.tolist()]
    assert_allclose(client.gradient(0, 0, [x], [1, 2]), np.array([1, 2]) @ post.gradient(x))
    assert_allclose(client.apply_jacobian(0, 0, [x], [1, 2]), post.gradient(x) @ [1, 2])
    assert_allclose(bc.UMBridge(url)([x]), post([x]))


def _evaluate(vectors, **more):
    return json.dumps({"name": "forward", "input": vectors} | more)


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        pytest.param("{", {}, 400, "cannot be answered", id="cut"),
        pytest.param(b"\xff\xfe\xfd", {}, 400, "cannot be answered", id="bytes"),
        pytest.param("[" * 100_000, {}, 400, "cannot be answered", id="deep"),
        pytest.param("[1]", {}, 400, "JSON object", id="list"),
        pytest.param(_evaluate([[0, 0]], name="other"), {}, 400, "only model", id="name"),
        pytest.param(_evaluate([[0]]), {}, 400, "2 finite numbers", id="short"),
        pytest.param(_evaluate([["0", True]]), {}, 400, "2 finite numbers", id="text"),
        pytest.param(_evaluate([[10**400, np.nan]]), {}, 400, "2 finite numbers", id="huge"),
        pytest.param(_evaluate([[9, 0]]), {}, 400, "outside its law", id="outside"),
        pytest.param(_evaluate([[0, 0]], config=3), {}, 400, "config", id="config"),
        pytest.param(" " * 9_000_000, {}, 413, "at most", id="large"),
        pytest.param("", {"Content-Length": str(10**12)}, 413, "at most", id="claimed"),
        pytest.param("", {"Content-Length": "-1"}, 411, "Content-Length", id="negative"),
        pytest.param(_evaluate([[0, 0]]), {"Host": "page.invalid"}, 403, "localhost", id="host"),
    ],
)
def test_a_bad_request_gets_an_error_and_the_server_goes_on(url, body, headers, status, words):
    connection = http.client.HTTPConnection(url.removeprefix("http://"), timeout=20)
    connection.request("POST", "/Evaluate", body, headers)
    reply = connection.getresponse()
    assert (reply.status, words in json.load(reply)["error"]["message"]) == (status, True)
    connection.close()
    assert umbridge.HTTPModel(url, "forward")([[0, 0]]) == [model("v3-plain")([0, 0]).tolist()]
