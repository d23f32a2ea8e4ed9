"""The server on other people's machines: behind a proxy, and beside other Streamlit apps."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from benchmarks.driver import await_stops, running, unused_port
from bzsl_core import Explorer, load_dataset
from tests.app.browser.visitor import Visitor, as_shown
from tests.samples import as_tables, toy, write_tables

pytestmark = pytest.mark.browser

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
MANUAL = Path(__file__).parents[3] / "docs" / "kept-work.md"
#: Everything that nginx would otherwise keep in the system's folders.
NGINX_FRAME = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
    uwsgi_temp_path t; scgi_temp_path t;
    {server}
}}
"""
OTHER_APPS_SETTINGS = """
[server]
baseUrlPath = "elsewhere"
enableCORS = false
enableXsrfProtection = false
[theme]
backgroundColor = "#ff0000"
"""


@pytest.fixture
def proxy(own_server, tmp_path):
    """The address of the manual's own nginx block, in front of a shared server."""
    if not (NGINX and shutil.which("openssl")):
        pytest.skip("nginx and openssl are not both installed")
    server, port = own_server("animals", hosted=True), unused_port()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
    files = ["-out", "bzsl.crt", "-keyout", "bzsl.key"]
    subprocess.run([*certify.split(), *files], cwd=tmp_path, check=True, capture_output=True)
    [block] = re.findall(r"```nginx\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)
    block = block.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/", "")
    config = tmp_path / "nginx.conf"
    config.write_text(NGINX_FRAME.format(server=block.replace(":8501", f":{server.port}")))
    with running([NGINX, "-p", str(tmp_path), "-c", str(config), "-e", "stderr"], port):
        yield f"https://127.0.0.1:{port}"


def test_the_dashboard_works_behind_nginx_with_tls(proxy, browser, tmp_path):
    # The files are larger than nginx would take by default.
    data = toy(features=120, test_rows=140)
    files = sorted(write_tables(tmp_path / "data", *as_tables(data)).iterdir())
    assert max(file.stat().st_size for file in files) > 2**20
    with browser.new_context(ignore_https_errors=True) as context:
        visitor = Visitor(context.new_page(), proxy).go("/explore?data=animals&rows=test")
        assert (visitor.page.url.startswith(proxy), visitor.path) == (True, "/")
        await_stops(visitor.page, "s")
        before = visitor.scores
        assert visitor.press("s", "Home").scores != before
        assert "H" in visitor.download("CSV").read_text("utf-8-sig").splitlines()[0].split(",")
        [cookie] = [each for each in context.cookies() if each["name"] == "bzsl_visitor"]
        assert cookie["secure"]

        visitor.go("/data?data_tab=open").upload(*files).click("Open the files")
        expected = as_shown(Explorer(load_dataset(files)).validate())
        assert visitor.open_page("Confusion").reload().scores == expected
        assert visitor.faults == []


def test_settings_for_other_streamlit_apps_are_not_inherited(own_server, tmp_path):
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text(OTHER_APPS_SETTINGS)
    env = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))
    server = own_server("animals", env=env | {"STREAMLIT_SERVER_SSL_CERT_FILE": "missing.crt"})
    visitor = server.visit("/confusion")
    assert len(visitor.scores) == 4
    app = visitor.page.get_by_test_id("stApp")
    assert app.evaluate("app => getComputedStyle(app).backgroundColor") == "rgb(255, 255, 255)"
    asked = Request(f"{server.url}/_stcore/health", headers={"Origin": "https://other.example"})
    with build_opener(ProxyHandler({})).open(asked) as answer:
        assert answer.headers["Access-Control-Allow-Origin"] is None
