import re

from tests.support.server import ROOT


def test_the_committed_contract_is_current(client):
    committed = (ROOT / "openapi/openapi.json").read_text()
    assert client.get("/openapi.json").text == committed, "run `make openapi`"


def test_the_docs_page_loads_only_our_own_files(client):
    links = re.findall(r'(?:src|href)="(.*?)"', client.get("/docs").text)
    assert len(links) >= 3
    assert [client.get(link).status_code for link in links] == [200] * len(links)
