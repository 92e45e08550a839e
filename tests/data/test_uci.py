"""Downloads, against a stand-in for the service on this machine."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import urlopen

import pytest
import ucimlrepo.fetch

from wla.data import datasets, uci
from wla.errors import InputError

TABLE = b"kind,row,size,colour,weight\nx,1,3,*,7\ny,2,,red,8\nx,3,5,?,9\n"
WORDS = b"kind,row,size,colour,weight\nNA,1,3,None,7\nNone,2,,NA,8\nx,3,4,red,9\n"
ROLES = {"kind": "Target", "row": "ID", "size": "Feature", "colour": "Feature", "weight": "Target"}
UNMARKED = {"no length": TABLE, "cut with no length": TABLE[:38], "cut in a row": TABLE[:-2]}


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.fault
        if self.path.startswith("/api"):
            body = b"<html>" if fault == "not JSON" else json.dumps(self.description()).encode()
            self.answer(body, len(body))
        elif fault == "server error":
            self.send_error(500)
        elif fault == "stall":
            self.answer(TABLE[:40], len(TABLE))
            self.server.finished.wait()
        elif fault == "cut":
            self.answer(TABLE[:-3], len(TABLE))
        elif fault == "odd words":
            self.answer(WORDS, len(WORDS))
        elif fault in UNMARKED:
            self.answer(UNMARKED[fault], None)
        elif fault == "cut once with no length":
            self.answer(TABLE[:38] if self.server.requests == 2 else TABLE, None)
        elif fault in ("chunked", "chunked and cut"):
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            end = b"0\r\n\r\n" if fault == "chunked" else b""
            self.wfile.write(b"%x\r\n%s\r\n%s" % (len(TABLE), TABLE, end))
        else:
            self.answer(TABLE, len(TABLE))

    def description(self):
        if self.server.fault == "unknown id":
            return {"status": 404, "message": "No such\ndata set"}
        roles = dict.fromkeys(ROLES, "Feature") if self.server.fault == "no target" else ROLES
        data = {
            "name": "Example",
            "data_url": f"http://127.0.0.1:{self.server.server_port}/data.csv",
            "num_instances": self.server.announced,
            "variables": [{"name": name, "role": role} for name, role in roles.items()],
            "additional_info": None,
            "intro_paper": None,
        }
        return {"status": 200, "data": data}

    def answer(self, body, length):
        self.send_response(200)
        if length is not None:
            self.send_header("Content-Length", str(length))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        server.fault, server.requests, server.finished = None, 0, threading.Event()
        server.announced = 3
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/api"
        monkeypatch.setattr(ucimlrepo.fetch, "API_BASE_URL", address)
        monkeypatch.setattr(uci, "urlopen", urlopen)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        yield server
        server.finished.set()
        server.shutdown()


def test_a_download_puts_the_label_last_and_is_made_once(service):
    path = uci.fetch(88)
    assert path.read_text() == "size,colour,kind\n3,*,x\n,red,y\n5,?,x\n"
    assert uci.fetch(88) == path
    assert service.requests == 2  # One for the description.


def test_none_and_na_are_categories(service):
    service.fault = "odd words"
    assert uci.fetch(88).read_text() == "size,colour,kind\n3,None,NA\n,NA,None\n4,red,x\n"
    assert datasets.uci(88, footer=0).y.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("response", "announced"),
    [(None, 2), (None, 5), (None, None), ("chunked", 2), ("chunked", 5), ("no length", 3)],
)
def test_a_complete_set_is_kept_whatever_is_announced(service, response, announced):
    service.fault, service.announced = response, announced
    assert len(uci.fetch(88).read_text().splitlines()) == 4


def test_a_cut_set_is_refused_though_it_has_the_rows_announced(service, tmp_path):
    service.fault, service.announced = "cut once with no length", 1
    with pytest.raises(InputError, match="may not be all"):
        uci.fetch(88)
    assert not list(tmp_path.rglob("*.csv"))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("unknown id", "No such data set"),
        ("not JSON", "Expecting value"),
        ("server error", "HTTP Error 500"),
        ("cut", "IncompleteRead"),
        ("chunked and cut", "IncompleteRead"),
        ("cut with no length", "may not be all"),
        ("cut in a row", "may not be all"),
        ("no target", "a target"),
        ("stall", "within 0.5 seconds"),
    ],
)
def test_a_failure_leaves_no_file_and_does_not_spoil_a_retry(service, tmp_path, fault, reason):
    service.fault = fault
    with pytest.raises(InputError, match=f"^could not download UCI data set 88: .*{reason}"):
        uci.fetch(88, timeout=0.5 if fault == "stall" else 30)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
    service.fault = None
    assert len(uci.fetch(88).read_text().splitlines()) == 4


def test_a_cache_that_cannot_be_written_is_explained(service, tmp_path):
    (tmp_path / "wla").write_text("a file where the folder should be")
    with pytest.raises(InputError, match="XDG_CACHE_HOME"):
        uci.fetch(88)


@pytest.mark.parametrize("id", [0, -1, 1.5, "88", None, True])
def test_a_bad_id_asks_nothing_of_the_service(service, id):
    with pytest.raises(InputError, match="a UCI id"):
        uci.fetch(id)
    assert service.requests == 0
