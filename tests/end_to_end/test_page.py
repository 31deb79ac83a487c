"""The live page, in Chromium."""

import re
import shutil

import numpy as np
import pytest
from feeds import SOFA, Server, start_live_nodes
from network import TALKER, edit_site, wait_until

# Where the pixels of a canvas are that pass a test, as shares of its width and height.
FIND = """
const canvas = document.getElementById(arguments[0]), {width, height} = canvas, found = [];
const data = canvas.getContext("2d").getImageData(0, 0, width, height).data;
for (let i = 0; i < width * height; i += 3) {
  const [r, g, b, a] = data.subarray(4 * i, 4 * i + 4);
  if (a > 200 && (TEST)) found.push([i % width / width, i / width / height]);
}
return found.filter((_, i) => i % Math.ceil(found.length / 2000) == 0);
"""
HOT, WALL, ZONE = "r > 220 && b < 110", "r == 138 && g == 148", "r == 11 && g == 133"


def find_pixels(browser, canvas, test):
    return np.array(wait_until(lambda: browser.execute_script(FIND.replace("TEST", test), canvas)))


@pytest.fixture(scope="module")
def chromium():
    if not shutil.which("chromedriver"):
        pytest.skip("needs chromium, chromium-driver and python3-selenium")
    with pytest.importorskip("browser").Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    chromium.emulate()
    yield chromium
    errors = chromium.errors()
    chromium.get("about:blank")
    assert not errors


def test_a_room_through_faults_on_a_desk_and_on_a_phone(live, browser):
    def rename(site):
        site["name"] = "</title><b>" + "W" * 52
        site["nodes"].append(site["nodes"][0] | {"name": SOFA, "position": [4, 3, 2]})

    live.site = edit_site(live.site, "named.yaml", rename)
    aggregator = live.aggregator()
    server = Server(aggregator)
    browser.get(server.url)
    browser.expect("#state", "Waiting for nodes")
    nodes = start_live_nodes(live)
    browser.expect("#node-count", "3 of 4 connected")
    browser.expect("#zones .on", SOFA)
    browser.expect("#sounds b", SOFA)
    wait_until(lambda: len(browser.texts("#nodes .mics span[data-tone=good]")) == 12)
    assert browser.texts("#nodes [data-tone=bad] b") == [SOFA]
    assert browser.title.startswith("</title><b>") and not browser.texts("main img, h1 b")
    assert len(find_pixels(browser, "timeline", ZONE))

    walls = find_pixels(browser, "map", WALL)

    def hot_spot_is_at_the_talker():
        spot = np.median(find_pixels(browser, "map", HOT), axis=0)
        across, down = (spot - walls.min(axis=0)) / np.ptp(walls, axis=0)
        return np.hypot(5 * across - TALKER[0], 4 * (1 - down) - TALKER[1]) < 0.3

    wait_until(hot_spot_is_at_the_talker)

    browser.emulate(360, 740, "dark")
    find_pixels(browser, "map", "r == 16 && g == 20")
    assert browser.execute_script("return document.documentElement.scrollWidth") == 360

    nodes[0].stop()
    browser.expect("#nodes small", "Connection lost")
    aggregator.kill()
    browser.expect("#state", "Reconnecting")
    wait_until(lambda: not browser.texts("#sounds li, #zones .on"))
    live.site = edit_site(live.site, "renamed.yaml", lambda site: site.update(name="Hall"))
    server = Server(live.aggregator("--page", server.url))
    browser.expect("h1", "Hall")
    browser.expect("#state", "Live")

    page = browser.current_window_handle
    browser.switch_to.new_window("tab")
    wait_until(lambda: server.json("/status")["streams"] == 0)
    browser.close()
    browser.switch_to.window(page)
    wait_until(lambda: server.json("/status")["streams"] == 1)


def test_directions_behind_a_token(live, browser, tmp_path):
    def one_array(site):
        del site["room"], site["nodes"][1:]
        site["zones"] = [{"name": "behind", "azimuth": [150, 250]}]

    live.site = edit_site(live.site, "directions.yaml", one_array)
    server = Server(live.aggregator("--token-file", tmp_path / "token"))
    token = (tmp_path / "token").read_text().strip()
    live.node("n0", "--realtime")
    browser.get(server.url)
    browser.expect("#state", "Locked")
    browser.find_element("id", "token").send_keys("wröng€\n")
    browser.expect("#refusal", "does not accept")
    browser.find_element("id", "token").send_keys(f" {token}\n")
    browser.expect("#zones .on", "behind")
    text = wait_until(lambda: browser.texts("#sounds small"))[0]
    assert re.fullmatch(r"azimuth -?\d+°, elevation \d+° ± \d+° · or its mirror image", text)
    find_pixels(browser, "map", "r > b + 60")

    browser.refresh()
    browser.expect("#state", "Live")
    browser.execute_script("localStorage.clear()")
    browser.get("about:blank")
    browser.get(f"{server.url}#token={token}")
    browser.expect("#state", "Live")
    assert browser.current_url == server.url


def test_labels_at_one_place_do_not_cover_each_other(live, browser):
    zones = [{"name": "bed", "x": [1, 3], "y": [1, 3]}, {"name": "cot", "x": [1, 2], "y": [2, 3]}]
    live.site = edit_site(live.site, "nested.yaml", lambda site: site.update(zones=zones))
    browser.get(Server(live.aggregator()).url)
    browser.execute_script("""
        window.heights = {};
        CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
          if (this.canvas.id == "map") heights[text] = y;
        };""")
    start_live_nodes(live)
    wait_until(lambda: browser.execute_script("return heights.cot && heights.bed"))
    assert browser.execute_script("return heights.cot - heights.bed") > 12


def test_classes_show_and_can_be_chosen(talking, browser):
    browser.get(Server(talking.aggregator("--classes")).url)
    browser.expect("#state", "Waiting for nodes")
    start_live_nodes(talking, "--classes")
    browser.expect("#sounds b", "speech #")
    browser.expect("#sounds small", "% sure")
    browser.expect("#zones .on", "talk")
    browser.find_element("css selector", "option[value=dog_bark]").click()
    wait_until(lambda: "talk" not in browser.texts("#zones .on"))
    assert not any("speech" in text for text in browser.texts("#sounds b"))
