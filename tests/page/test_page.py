import base64
import json
import threading
import unittest
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from browser import Browser, Tab
from harness import ProgramTest, Served, numbered
from registry_client import RegistryClient
from stories import act, busy_cluster, headline_duplicate, lengthened, saved_page

MARKUP = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>"
SELECTED = "#events [aria-selected=true] span"
LANES = """Object.fromEntries(timeline.lanes.inOrder().map(lane =>
    [lane.label, lane.bands.map(band => band.label)]))"""
CORNER = "[...document.getElementById('canvas').getContext('2d').getImageData(1, 1, 1, 1).data]"


class PageTest(ProgramTest):
    browser = None

    def open(self, url, expect_errors=False):
        if PageTest.browser is None:
            PageTest.browser = Browser()
            unittest.addModuleCleanup(PageTest.browser.close)
        tab = Tab(self.browser, url if url.startswith("http") else self.browser.saved(url))
        self.addCleanup(tab.close)
        if not expect_errors:
            self.addCleanup(lambda: self.assertEqual(tab.errors(), []))
        return tab


class SavedPage(PageTest):
    @classmethod
    def setUpClass(cls):
        served = Served("--brokers", "3")
        cls.addClassCleanup(served.stop)
        with headline_duplicate(served):
            cls.html = saved_page(served, title="Billing.Once", failures=["11 charges"])

    def test_opens_on_the_finding_and_asks_for_nothing_else(self):
        tab = self.open(self.html)
        self.assertEqual(tab.texts("h1, #failures pre"), ["Billing.Once", "11 charges"])
        self.assert_mentions(tab.texts(".finding")[0], "record 4 of orders/0", "processed")
        self.assertEqual(tab.texts(SELECTED), ["billing: billing-1 processed record 4 of orders/0"])
        asked = [each["request"]["url"] for each in tab.heard("Network.requestWillBeSent")]
        self.assertEqual([url[:5] for url in asked if not url.startswith("data:")], ["file:"])

    def test_lanes_show_ownership_and_the_second_delivery(self):
        tab = self.open(self.html)
        lanes = tab.value(LANES)
        # kafka-python may join before it knows the topic, and own nothing for a generation.
        owning = [band for band in lanes["billing-1"] if band != "owns nothing"]
        self.assertEqual(owning, ["", "owns orders/0"] * 2)
        self.assertEqual(lanes["read by billing"], ["owner: billing-1"] * 2)
        self.assertEqual(
            lanes["group billing"][:3], ["rebalance", "stable, generation 1", "rebalance"]
        )
        again = tab.value(
            "timeline.lanes.events.filter(each => each.again).map(each => each.first)"
        )
        self.assertEqual(again[0], 4)

    def test_a_cause_leads_to_its_event(self):
        tab = self.open(self.html)
        tab.tab_to(".cause")
        tab.press("Enter")
        time, text = tab.texts("#events .cited[aria-selected=true] :is(time, span)")
        self.assertEqual(tab.texts(".cause")[0], f"{time} {text}")

    def test_a_click_on_the_drawing_selects_in_the_list(self):
        tab = self.open(self.html)
        tab.click_at(
            *tab.value("""(() => {
                const box = document.getElementById('canvas').getBoundingClientRect();
                const {axis} = timeline.drawing;
                const event = timeline.lanes.events.find(each => each.kind === 'commit_refused');
                return [box.right - axis.width + axis.x(event), box.top + event.lanes[0].top + 30];
            })()""")
        )
        self.assert_mentions(tab.texts(SELECTED)[0], "refused", "UNKNOWN_MEMBER_ID")

    def test_keyboard(self):
        tab = self.open(self.html)
        tab.tab_to("#lanes")
        tab.press("Home", "n")
        self.assert_mentions(tab.texts("#selected")[0], "rule 1 at about_to_commit")
        tab.press("ArrowRight")
        self.assert_mentions(tab.texts(SELECTED)[0], "evict_member")
        whole = tab.screenshot()
        tab.press("+")
        self.assertNotEqual(tab.screenshot(), whole)
        tab.tab_to("#filter")
        tab.press(*"refused", "Tab", "End")
        self.assertEqual(tab.texts("#events span"), tab.texts(SELECTED))

    def test_a_screen_reader_gets_names_and_the_active_event(self):
        tab = self.open(self.html)
        controls = {"button", "combobox", "searchbox", "listbox", "option", "application"}
        nodes = tab.call("Accessibility.getFullAXTree")["nodes"]
        named = [(node["role"]["value"], node["name"]["value"]) for node in nodes if "name" in node]
        self.assertLessEqual(controls, {role for role, _ in named})
        self.assertEqual([role for role, name in named if role in controls and not name], [])
        active = tab.value(
            "document.getElementById('events').getAttribute('aria-activedescendant')"
        )
        self.assertEqual(tab.texts(f"#{active} span"), tab.texts(SELECTED))

    def test_the_drawing_follows_the_colour_scheme(self):
        tab = self.open(self.html)
        self.assertEqual(tab.value(CORNER), [255] * 4)
        tab.prefer("dark")
        tab.until(f"{CORNER}[0] < 40")

    def test_100000_events_keep_the_document_small(self):
        tab = self.open(lengthened(self.html, 100_000))
        tab.click("#events")
        tab.press("0", "End")
        self.assert_mentions(tab.texts("#selected")[0], "#100000")
        self.assertEqual(len(tab.texts(SELECTED)), 1)
        self.assertLess(tab.value("document.querySelectorAll('*').length"), 600)

    def test_the_policy_stops_a_script_that_is_not_ours(self):
        html = self.html.replace("</body>", "<script>window.ran = 1</script></body>")
        tab = self.open(html, expect_errors=True)
        self.assertIsNone(tab.value("window.ran"))
        self.assert_mentions(tab.errors()[0], "Content Security Policy")

    def test_an_empty_history(self):
        tab = self.open(saved_page(self.serve()))
        tab.click("#events")
        tab.press("End", "n", "+")
        self.assertEqual(tab.texts("#findings-title, #event-count"), ["No findings", "0"])

    def test_members_that_share_a_name_have_a_lane_each(self):
        served = self.serve("--topic", "orders:2")
        data = json.dumps(
            [
                {"kind": "member_joined", "member": "c", "client": "c"},
                {"kind": "member_joined", "member": "c#2", "client": "c"},
                {"kind": "member_left", "member": "c#1", "client": "c", "reason": "left"},
                {"kind": "group_stable", "assignment": {"c": {"orders": [0, 1]}}},
            ]
        )
        tab = self.open(saved_page(served))
        tab.value(f"{data}.forEach(event => timeline.lanes.add({{group: 'g', ...event}}))")
        lanes = tab.value(LANES)
        self.assertEqual([lanes["c#1"], lanes["c#2"]], [[""], ["", "owns orders/0, 1"]])


class LivePage(PageTest):
    def busy(self):
        served = self.serve("--brokers", "3")
        busy_cluster(served)
        tab = self.open(served.control)
        tab.until_text("#fault-member", "ledger-1")
        return served, tab

    def test_each_button_injects_its_fault(self):
        served, tab = self.busy()
        for button, action in (
            ("rebalance", "rebalance(group ledger)"),
            ("move-coordinator", "move_coordinator(group ledger)"),
            ("evict", "evict_member(group ledger, member ledger-1)"),
            ("move-leader", "move_leader(payments/0)"),
            ("toggle-node", "stop_node(node 1)"),
            ("toggle-node", "start_node(node 1)"),
        ):
            tab.tab_to(f"#{button}")
            tab.press("Enter")
            last = "timeline.lanes.faults.marks.at(-1).detail"
            tab.until(f"{last} === {json.dumps(action)}")
            self.assertEqual(served.events("action")[-1]["detail"], action)

    def test_a_refused_fault_shows_its_reason(self):
        tab = self.open(self.serve("--topic", "orders").control, expect_errors=True)
        tab.until_text("#fault-partition", "orders/0")
        tab.click("#move-leader")
        tab.until_text("#fault-result", "orders/0")

    def test_lag_follows_the_log(self):
        served, tab = self.busy()
        tab.click("[data-view=cluster]")
        self.assertEqual(tab.rows("#cluster")[0], ["payments/0", "ledger-1", "1", "4", "3"])
        act(served, "append", topic="payments", partition=0, records=numbered(5))
        tab.until_text("#cluster caption", "lag 8")

    def test_records_follow_the_end_and_page_back(self):
        served = self.serve()
        served.post("/v1/topics", {"name": "orders", "records": numbered(120)})
        tab = self.open(served.control)
        tab.click("[data-view=records]")
        tab.until_text("#record-status", "to 120")
        act(served, "append", topic="orders", records=[{"key_base64": "/w=="}])
        tab.until_text("#record-status", "to 121")
        self.assertEqual(tab.rows("#records")[-1][2:4], ["base64 /w==", "null"])
        tab.click("#earlier-records")
        tab.until("document.querySelector('#records td').textContent === '21'")

    def test_a_framed_record_is_decoded_with_all_its_digits(self):
        served = self.serve()
        self.assertEqual(RegistryClient(self, served).add("t-value", "long"), 1)
        framed = base64.b64encode(bytes.fromhex("00 00000001 feffffffffffffffff01")).decode()
        served.post("/v1/topics", {"name": "t", "records": [{"value_base64": framed}]})
        tab = self.open(served.control)
        tab.click("[data-view=records]")
        tab.until_text("#record-status", "1 record")
        self.assertEqual(tab.rows("#records")[0][3], f"schema 1 {2**63 - 1}")

        tab = self.open(saved_page(served))
        tab.click("#events .event:last-child")
        self.assertEqual(tab.texts("#selected .data"), [f"record 0: {2**63 - 1}"])
        tab.click("[data-view=records]")
        self.assertEqual(tab.rows("#records"), [["t/0", "0", "not framed", str(2**63 - 1)]])

    def test_the_token_is_the_browsers_password(self):
        served = self.serve("--listen", "127.0.0.2", "--topic", "orders")
        tab = self.open(served.control.replace("//", f"//me:{served.token}@"), expect_errors=True)
        tab.until_text("#fault-partition", "orders/0")
        tab.click("#toggle-node")
        tab.until_text("#events", "node 1 stopped")

    def test_names_keys_and_values_stay_text(self):
        served = self.serve()
        record = {"key": MARKUP, "value": "a\u202eb", "headers": [{"key": MARKUP, "value": MARKUP}]}
        served.post("/v1/topics", {"name": "__proto__", "records": [record]})
        for name in (MARKUP, "__proto__", "constructor"):
            act(served, "add_member", group=name, member=name, topics=["__proto__"])
        served.post("/v1/failures", {"message": MARKUP})
        for url in (saved_page(served, title=MARKUP), served.control):
            tab = self.open(url)
            tab.until_text("#events", MARKUP)
            self.assertEqual(tab.texts("#failures pre"), [MARKUP])
            self.assertIn(MARKUP, tab.texts("#cluster strong"))
            self.assertEqual(tab.value("[document.images.length, window.ran]"), [0, None])
        tab.click("[data-view=records]")
        tab.until_text("#records", MARKUP)
        self.assertEqual(tab.rows("#records")[0][2:], [MARKUP, "a\\u202eb", f"{MARKUP}: {MARKUP}"])

    def test_it_says_when_the_program_is_gone(self):
        served = self.serve()
        tab = self.open(served.control, expect_errors=True)
        tab.until_text("h1", served.bootstrap)
        served.stop()
        tab.until_text("#offline", "Not connected")

    def test_it_cannot_be_framed(self):
        served = self.serve()
        with closing(served.begin("GET", "/")) as connection:
            response = connection.getresponse()
            headers, html = response.getheaders(), response.read()

        # From the framing page's own origin, which the control port's checks would let through.
        class Mirror(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response_only(200)
                for name, value in headers if self.path == "/page" else []:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(html if self.path == "/page" else b"<html><iframe src=/page>")

        with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
            threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
            tab = self.open(f"http://127.0.0.1:{mirror.server_port}/", expect_errors=True)
            mirror.shutdown()
        self.assertIsNone(tab.value("document.querySelector('iframe').contentDocument"))
