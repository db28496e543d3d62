import json
import signal
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from folders import act
from harness import Served, free_port, numbered
from page_case import LANES, SELECTED, PageTest, only_in_chromium
from raw_kafka import ShareMember
from stories import busy_cluster, headline_duplicate, lengthened, saved_page

MARKUP = "</script><!--<script>window.ran=1</script><img src=x onerror=window.ran=1>"
CORNER = "[...document.querySelector('.canvas').getContext('2d').getImageData(1, 1, 1, 1).data]"


class ShareGroups(PageTest):
    def test_lanes_show_a_shared_partition_and_what_became_of_its_records(self):
        served = Served()
        self.addCleanup(served.stop)
        served.post("/v1/topics", {"name": "orders", "records": numbered(3)})
        act(served, "commit", group="workers", topic="orders", partition=0, offset=0)
        member = ShareMember(served)
        with member.connection:
            member.fetch()
            accept, release, reject = 1, 2, 3
            member.fetch([accept, release, reject])
            act(served, "add_member", group="workers", member="other")
            member.join()
            tab = self.open(saved_page(served))
        bands = tab.value(LANES)["read by workers"]
        self.assertEqual(bands, ["owner: raw", "shared by 2 members"])
        tones = tab.value("""timeline.lanes.inOrder().find(lane => lane.label === 'raw').marks
            .filter(event => event.topic).map(event => `${event.kind} ${event.look.tone}`)""")
        self.assertEqual(
            tones,
            [
                "delivered delivered",
                "acknowledged committed",
                "released again",
                "acknowledged bad",
                "delivered again",
            ],
        )


class SavedPage(PageTest):
    @classmethod
    def setUpClass(cls):
        served = Served("--brokers", "3")
        cls.addClassCleanup(served.stop)
        with headline_duplicate(served):
            cls.html = saved_page(served, title="Billing.Once", failures=["11 charges"])

    def test_opens_on_the_finding_and_asks_for_nothing_else(self):
        tab = self.open(self.html)
        self.assertEqual(tab.texts("h1, .failures pre"), ["Billing.Once", "11 charges"])
        self.assert_mentions(tab.texts(".finding")[0], "record 4 of orders/0", "processed")
        self.assertEqual(tab.texts(SELECTED), ["billing: billing-1 processed record 4 of orders/0"])
        self.assertEqual([url for url in tab.requests() if url[:5] not in ("data:", "file:")], [])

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
        time, text = tab.texts(".events .cited[aria-selected=true] :is(time, span)")
        self.assertEqual(tab.texts(".cause")[0], f"{time} {text}")

    def test_a_click_on_the_drawing_selects_in_the_list(self):
        tab = self.open(self.html)
        tab.click_at(
            *tab.value("""(() => {
                const box = document.querySelector('.canvas').getBoundingClientRect();
                const {axis} = timeline.drawing;
                const event = timeline.lanes.events.find(each => each.kind === 'commit_refused');
                return [box.right - axis.width + axis.x(event), box.top + event.lanes[0].top + 30];
            })()""")
        )
        self.assert_mentions(tab.texts(SELECTED)[0], "refused", "UNKNOWN_MEMBER_ID")

    def test_keyboard(self):
        tab = self.open(self.html)
        tab.tab_to(".lanes")
        tab.press("Home", "n")
        self.assert_mentions(tab.texts(".selected")[0], "rule 1 at about_to_commit")
        tab.press("ArrowRight")
        self.assert_mentions(tab.texts(SELECTED)[0], "evict_member")
        whole = tab.screenshot()
        tab.press("+")
        self.assertNotEqual(tab.screenshot(), whole)
        tab.tab_to(".filter")
        tab.press(*"refused", "Tab", "End")
        self.assertEqual(tab.texts(".events span"), tab.texts(SELECTED))

    @only_in_chromium
    def test_a_screen_reader_gets_names_and_the_active_event(self):
        tab = self.open(self.html)
        controls = {"button", "combobox", "searchbox", "listbox", "option", "application"}
        nodes = tab.call("Accessibility.getFullAXTree")["nodes"]
        named = [(node["role"]["value"], node["name"]["value"]) for node in nodes if "name" in node]
        self.assertLessEqual(controls, {role for role, _ in named})
        self.assertEqual([role for role, name in named if role in controls and not name], [])
        active = tab.value(
            "document.querySelector('.events').getAttribute('aria-activedescendant')"
        )
        self.assertEqual(tab.texts(f"#{active} span"), tab.texts(SELECTED))

    @only_in_chromium
    def test_the_drawing_follows_the_colour_scheme(self):
        tab = self.open(self.html)
        self.assertEqual(tab.value(CORNER), [255] * 4)
        tab.prefer("dark")
        tab.until(f"{CORNER}[0] < 40")

    def test_100000_events_keep_the_document_small(self):
        tab = self.open(lengthened(self.html, 100_000))
        tab.click(".events")
        tab.press("0", "End")
        self.assert_mentions(tab.texts(".selected")[0], "#100000")
        self.assertEqual(len(tab.texts(SELECTED)), 1)
        self.assertLess(tab.value("document.querySelectorAll('*').length"), 600)

    def test_the_policy_stops_a_script_that_is_not_ours(self):
        html = self.html.replace("</body>", "<script>window.ran = 1</script></body>")
        tab = self.open(html, expect_errors=True)
        self.assertEqual(tab.texts("h1"), ["Billing.Once"])
        self.assertIsNone(tab.value("window.ran"))

    def test_an_empty_history(self):
        tab = self.open(saved_page(self.serve()))
        tab.click(".events")
        tab.press("End", "n", "+")
        self.assertEqual(tab.texts(".findings-title, .event-count"), ["No findings", "0"])

    def test_a_long_failure_leaves_the_finding_in_view(self):
        html = self.html.replace("11 charges", "\\n".join(["a line of a diff"] * 700))
        for size in ((1366, 700), (390, 760)):
            tab = self.open(html, size=size)
            self.assertTrue(tab.is_in_view(".finding") and tab.is_in_view(".failures h2"), size)

    def test_touch_selects_pans_and_zooms(self):
        tab = self.open(lengthened(self.html, 500), size=(390, 760))
        # First, since a browser ignores a tap that only stops the glide of a drag.
        tab.middle(".events")
        tab.value("document.querySelector('.events').scrollTop = 0")
        tab.settle()
        tab.tap("[aria-posinset='2']")
        tab.until_text(".selected", "#2 ")
        x, y = tab.middle(".canvas")
        places = "timeline.lanes.events.slice(10, 12).map(each => timeline.drawing.axis.x(each))"
        first, second = tab.value(places)
        tab.touch([(x + 100 - step, y) for step in (0, 30, 60, 90)])
        self.assertAlmostEqual(tab.value(places)[0], first - 90, delta=31)
        tab.touch([(x, y)] * 4, [(x + step, y) for step in (40, 70, 100, 130)])
        zoomed = tab.value(places)
        self.assertGreater(zoomed[1] - zoomed[0], 1.5 * (second - first))

    def test_it_is_accessible(self):
        for size in ((1400, 760), (390, 760)):
            self.assert_accessible(self.open(self.html, size=size))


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
            ("stop-node", "stop_node(node 1)"),
            ("start-node", "start_node(node 1)"),
        ):
            tab.until_usable(f"#{button}")
            tab.tab_to(f"#{button}")
            tab.press("Enter")
            last = "timeline.lanes.faults.marks.at(-1).detail"
            tab.until(f"{last} === {json.dumps(action)}")
            self.assertEqual(served.events("action")[-1]["detail"], action)

    def test_a_refused_fault_shows_its_reason(self):
        tab = self.open(self.serve("--topic", "orders").control, expect_errors=True)
        tab.until_text("#fault-partition", "orders/0")
        tab.click("#move-leader")
        tab.until("document.querySelector('#fault-result.bad')")
        self.assert_mentions(tab.texts("#fault-result")[0], "orders/0")

    def test_a_second_press_does_nothing_more(self):
        served, tab = self.busy()
        before = len(served.events("action"))
        tab.tab_to("#fault-member")
        tab.press("ArrowDown", "Tab", "Enter", "Enter")
        tab.until_text("#fault-result", "Evicted ledger-2 from ledger.")
        tab.until_usable("#stop-node")
        tab.click("#evict", times=2)
        tab.click("#stop-node", times=2)
        tab.until_usable("#start-node")
        tab.click("#stop-node")
        tab.click("#move-leader", times=2)
        tab.until_text("#fault-result", "Moved")
        done = [event["action"] for event in served.events("action")[before:]]
        self.assertEqual(done, ["evict_member", "stop_node", "move_leader"])

    def test_a_member_that_goes_is_not_replaced_in_the_choice(self):
        served, tab = self.busy()
        act(served, "remove_member", group="ledger", member="ledger-1")
        tab.until("document.querySelector('#fault-member').value === ''")
        self.assertEqual(tab.value("document.querySelector('#evict').ariaDisabled"), "true")

    def test_lag_follows_the_log(self):
        served, tab = self.busy()
        tab.click("[data-view=cluster]")
        self.assertEqual(tab.rows("#cluster")[0], ["payments/0", "ledger-1", "1", "4", "3"])
        act(served, "append", topic="payments", partition=0, records=numbered(5))
        tab.until_text("#cluster caption", "lag 16")

    def test_total_lag_only_falls_while_a_group_starts(self):
        served = self.serve("--topic", "orders:3")
        for partition in range(3):
            act(served, "append", topic="orders", partition=partition, records=numbered(80))
        act(served, "add_member", group="g", member="m", topics=["orders"])
        tab = self.open(served.control + "/#view=cluster")
        for partition, lag in enumerate((240, 230, 220)):
            tab.until_text("#cluster caption", f"lag {lag}")
            act(served, "commit", group="g", topic="orders", partition=partition, offset=10)

    def test_a_reload_keeps_the_view_and_a_lost_coordinator_is_named(self):
        served, tab = self.busy()
        tab.tap("[data-view=cluster]")
        tab.until("!document.querySelector('#cluster').hidden")
        tab.reload()
        self.assertEqual(tab.texts("nav [aria-pressed=true]"), ["Topics and groups"])
        for node in (1, 2, 3):
            act(served, "stop_node", node=node)
        tab.until_text("#cluster", "no coordinator")

    def test_the_list_still_follows_after_a_visit_to_another_view(self):
        served, tab = self.busy()
        for round_ in range(2):
            tab.click("[data-view=cluster]")
            for _ in range(40):
                act(served, "append", topic="payments", partition=0, records=numbered(1))
            last = f"record {43 + 40 * round_} of"
            tab.until(f"timeline.lanes.events.at(-1).text.includes('{last}')")
            tab.click("[data-view=timeline]")
            self.assert_mentions(tab.texts(".event:last-child")[0], last)
            self.assertTrue(tab.is_in_view(".event:last-child"))

    def test_a_suspended_program_gets_a_warning_and_no_long_pause(self):
        served, tab = self.busy()
        pauses = """window.pauses = [], window.setTimeout = ((plain) => (work, ms, ...more) =>
            (pauses.push(ms), plain(work, ms, ...more)))(setTimeout.bind(window)), 0"""
        served.process.send_signal(signal.SIGSTOP)
        self.addCleanup(served.process.send_signal, signal.SIGCONT)
        tab.until_text("#offline", "does not answer")
        tab.value(pauses)
        served.process.send_signal(signal.SIGCONT)
        tab.until("document.querySelector('#offline').hidden")
        # Four times the two seconds until the warning. `until` sets a far longer timer itself.
        self.assertEqual([ms for ms in tab.value("pauses") if 8000 <= ms < 25_000], [])

    def test_a_failure_of_an_earlier_cluster_goes(self):
        port = str(free_port())
        served = self.serve("--topic", "orders", "--control-port", port)
        tab = self.open(served.control, expect_errors=True)
        tab.until_usable("#move-leader")
        tab.click("#move-leader")
        tab.until_text("#fault-result", "orders/0")
        served.stop()
        tab.until_text("h1", self.serve("--control-port", port).bootstrap)
        self.assertEqual(tab.texts("#fault-result"), [""])

    def test_it_is_accessible(self):
        _, tab = self.busy()
        self.assert_accessible(tab)
        tab.click("[data-view=cluster]")
        self.assert_accessible(tab)
        tab.click("[data-view=records]")
        tab.click("#append summary")
        tab.until_text("#record-status", "records shown")
        self.assert_accessible(tab)

    def test_the_token_is_the_browsers_password(self):
        served = self.serve("--listen", "127.0.0.2", "--topic", "orders")
        tab = self.open(served.control, expect_errors=True, password=served.token)
        tab.until_text("#fault-partition", "orders/0")
        tab.click("#stop-node")
        tab.until_text(".events", "node 1 stopped")

    def test_names_keys_and_values_stay_text(self):
        served = self.serve()
        record = {"key": MARKUP, "value": "a\u202eb", "headers": [{"key": MARKUP, "value": MARKUP}]}
        served.post("/v1/topics", {"name": "__proto__", "records": [record]})
        for name in (MARKUP, "__proto__", "constructor"):
            act(served, "add_member", group=name, member=name, topics=["__proto__"])
        served.post("/v1/failures", {"message": MARKUP})
        for url in (saved_page(served, title=MARKUP), served.control):
            tab = self.open(url)
            tab.until_text(".events", MARKUP)
            self.assertEqual(tab.texts(".failures pre"), [MARKUP])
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
                self.wfile.write(html if self.path == "/page" else b"<html><body>")

        with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
            threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
            tab = self.open(f"http://127.0.0.1:{mirror.server_port}/", expect_errors=True)
            tab.value("""new Promise(onload => document.body.append(
                Object.assign(document.createElement('iframe'), {src: '/page', onload})))""")
            mirror.shutdown()
        self.assertIsNone(tab.value("document.querySelector('iframe').contentDocument"))
