"""The schema registry's REST API, and decoded records."""

import base64
import json
import signal
import socket
import sys
import tempfile
import unittest

from harness import ProgramTest, run_program
from registry_client import RegistryClient

INT = {"schema": '"int"'}
LONG = {"schema": '"long"'}


class Registry(ProgramTest):
    def setUp(self):
        self.served = self.serve()
        self.registry = RegistryClient(self, self.served)

    def get(self, path):
        return self.registry.ok("GET", path)

    def assert_code(self, code, method, path, body=None, headers=None):
        status, answer = self.registry.call(method, path, body, headers)
        self.assertEqual((status, answer["error_code"]), (int(str(code)[:3]), code), answer)

    def test_a_schema_is_found_by_id_guid_version_and_text(self):
        added = self.registry.ok("POST", "/subjects/a%2Fb+c/versions?normalize=False", INT)
        self.registry.add("d", "int")
        self.assertEqual((added["subject"], added["version"], added["id"]), ("a/b+c", 1, 1))
        self.assertEqual(self.get("/subjects/a%2Fb+c/versions/latest"), added)
        self.assertEqual(self.registry.ok("POST", "/subjects/a%2Fb+c", INT), added)
        self.assertEqual(self.get(f"/schemas/guids/{added['guid']}")["schema"], '"int"')
        self.assertEqual(self.get("/schemas/ids/1?fetchMaxId=true")["maxId"], 1)
        self.assertEqual(self.get("/subjects/d/versions/1/schema"), "int")
        self.assertEqual(self.get("/schemas/ids/1/subjects"), ["a/b+c", "d"])
        self.assertEqual(self.get("/schemas/ids/1/versions")[1], {"subject": "d", "version": 1})
        self.assertEqual(self.get("/subjects?offset=1&limit=-1"), ["d"])
        self.assertEqual(self.get("/schemas?subjectPrefix=a"), [added])

    def test_rules_are_served_to_a_serializer_that_knows_only_the_text(self):
        rules = {"domainRules": [{"name": "positive"}]}
        self.registry.add("a", "int", ruleSet=rules)
        self.assertEqual(self.registry.ok("POST", "/subjects/a", INT)["ruleSet"], rules)

    def test_each_mistake_has_its_code(self):
        self.registry.add("a", "long")
        for code, *call in [
            (40401, "GET", "/subjects/b/versions"),
            (40402, "GET", "/subjects/a/versions/2"),
            (40403, "GET", "/schemas/ids/99999999999"),
            (40403, "POST", "/subjects/a", INT),
            (40408, "GET", "/config/a"),
            (409, "POST", "/subjects/a/versions", INT),
            (42201, "POST", "/subjects/a/versions", {"schema": {"type": "int"}}),
            (42201, "POST", "/subjects/a/versions", INT | {"schemaType": "XML"}),
            (42202, "GET", "/subjects/a/versions/0"),
            (42203, "PUT", "/config", {"compatibility": "SIDEWAYS"}),
            (42204, "PUT", "/mode", {"mode": "ON"}),
            (42205, "PUT", "/config", {"validateFields": True}),
            (42205, "PUT", "/mode/a", {"mode": "IMPORT"}),
            (42201, "POST", "/compatibility/subjects/a/versions", INT | {"schemaType": "PROTOBUF"}),
            (42201, "POST", "/subjects/b/versions", {"metadata": {}}),
            (42201, "POST", "/subjects/b/versions", INT | {"version": 2}),
            (40403, "GET", "/subjects/a/metadata?key=k&value=v"),
            (42208, "POST", "/subjects/%ff/versions", INT),
            (400, "POST", "/subjects/a/versions", b"{"),
            (400, "GET", "/subjects/%zz/versions"),
            (404, "GET", "/v1/history"),
            (405, "PUT", "/subjects"),
            (403, "GET", "/subjects", None, {"Host": "shop.example"}),
            (403, "POST", "/subjects/a/versions", INT, {"Origin": "http://shop.example"}),
            (413, "POST", "/subjects/a/versions", None, {"Content-Length": str(9 << 20)}),
        ]:
            with self.subTest(call):
                self.assert_code(code, *call)

    def test_deleting_takes_two_steps_and_numbers_go_on(self):
        self.registry.add("a", "int")
        self.registry.add("a", "long")
        self.assert_code(40407, "DELETE", "/subjects/a/versions/2?permanent=true")
        self.assertEqual(self.registry.ok("DELETE", "/subjects/a/versions/latest"), 2)
        self.assert_code(40406, "DELETE", "/subjects/a/versions/2")
        self.assertEqual(self.get("/schemas/ids/2")["schema"], '"long"')
        self.assertEqual(self.get("/subjects/a/versions?deletedAsNegative=true"), [1, -2])
        self.assertEqual(self.registry.ok("POST", "/subjects/a/versions", LONG)["version"], 3)
        self.assertEqual(self.get("/subjects/a/versions?deleted=True"), [1, 3])
        self.assert_code(40405, "DELETE", "/subjects/a?permanent=true")
        self.assertEqual(self.registry.ok("DELETE", "/subjects/a"), [1, 3])
        self.assert_code(40404, "DELETE", "/subjects/a")
        self.assertEqual((self.get("/subjects"), self.get("/subjects?deleted=true")), ([], ["a"]))
        self.assertEqual(self.registry.ok("DELETE", "/subjects/a?permanent=true"), [1, 3])
        self.assert_code(40403, "GET", "/schemas/ids/2")
        self.assertEqual(self.registry.add("a", "int"), 3)

    def test_a_referenced_version_stays(self):
        self.registry.add("part", {"type": "fixed", "name": "F", "size": 1})
        self.registry.add("all", ["F"], references=[{"name": "F", "subject": "part", "version": 1}])
        self.assertEqual(self.get("/subjects/part/versions/1/referencedby"), [2])
        self.assert_code(42206, "DELETE", "/subjects/part")
        self.registry.ok("DELETE", "/subjects/all")
        self.registry.ok("DELETE", "/subjects/part")
        self.assert_code(42206, "DELETE", "/subjects/part/versions/1?permanent=true")

    def test_metadata_is_inherited_and_finds_and_groups_versions(self):
        def release(major):
            return {"properties": {"app": "till", "major": major}}

        self.registry.ok("PUT", "/config/a", {"compatibilityGroup": "major"})
        self.registry.add("a", "int", metadata=release("1"))
        self.registry.add("a", "long")
        self.registry.add("a", "string", metadata=release("2"))
        self.assert_code(409, "POST", "/subjects/a/versions", INT)
        found = self.get("/subjects/a/metadata?key=app&value=till&key=major&value=1")
        self.assertEqual((found["version"], found["metadata"]), (2, release("1")))
        again = self.registry.ok("POST", "/subjects/a/versions", {"version": 4})
        self.assertEqual(again["schema"], '"string"')
        self.assertEqual(again["metadata"]["properties"]["confluent:version"], "4")

    def test_the_lenient_policy_lets_an_open_object_gain_a_property(self):
        gained = {"schema": '{"properties": {"a": {"type": "null"}}}', "schemaType": "JSON"}
        self.registry.add("a", {"type": "object"}, schemaType="JSON")
        self.assert_code(409, "POST", "/subjects/a/versions", gained)
        self.registry.ok("PUT", "/config", {"compatibilityPolicy": "LENIENT"})
        self.registry.ok("POST", "/subjects/a/versions", gained)

    def test_protobuf_text_and_its_descriptor_are_one_schema_when_normalized(self):
        text = """syntax = "proto2"; package shop; import "confluent/meta.proto";
            message Order {
              optional Size size = 2 [default = LARGE, (confluent.field_meta).tags = "PII"];
              map<string, Order> parts = 1;
              repeated group Note = 3 { optional bytes text = 1 [default = "\\377'"]; }
              extensions 100 to max;
              enum Size { option allow_alias = true; LARGE = 1; BIG = 1; }
            }
            extend Order { optional double tip = 100 [default = -inf]; }
            service Till { rpc Pay (stream Order) returns (Order) { option deprecated = true; } }"""
        self.registry.ok("PUT", "/config", {"normalize": True})
        body = {"schema": text, "schemaType": "PROTOBUF"}
        added = self.registry.ok("POST", "/subjects/a/versions", body)
        self.assertIn('(confluent.field_meta) = { tags : "PII" }', added["schema"])
        self.assertIn("map<string, .shop.Order> parts = 1;", added["schema"])
        body["schema"] = self.get("/schemas/ids/1?format=serialized")["schema"]
        self.assertIn(b"PII", base64.b64decode(body["schema"]))
        self.assertEqual(self.registry.ok("POST", "/subjects/a", body), added)

    def test_settings_and_replaced_versions_survive_a_kill(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        served = self.serve("--data-dir", folder)
        self.registry = RegistryClient(self, served)
        self.registry.ok("PUT", "/config/a", {"compatibility": "NONE"})
        self.registry.ok("PUT", "/config/a", {"normalize": True})
        self.registry.add("a", "int")
        self.registry.ok("DELETE", "/subjects/a")
        self.registry.add("a", "int")
        before = self.get("/schemas?deleted=true")
        served.stop(signal.SIGKILL)
        self.registry = RegistryClient(self, self.serve("--data-dir", folder))
        self.assertEqual(self.get("/schemas?deleted=true"), before)
        self.assertEqual(self.get("/config/a"), {"compatibilityLevel": "NONE", "normalize": True})

    def test_a_subjects_level_overrides_the_registrys(self):
        def check():
            return self.registry.ok(
                "POST", "/compatibility/subjects/a/versions/latest?verbose=true", INT
            )

        self.assertTrue(check()["is_compatible"])
        self.registry.add("a", "long")
        self.assertIn('"long" is written', check()["messages"][0])
        self.registry.ok("PUT", "/config", {"compatibility": "FULL"})
        self.registry.ok("PUT", "/config/a", {"compatibility": "FORWARD"})
        self.assertEqual(check(), {"is_compatible": True, "messages": []})
        self.registry.ok("DELETE", "/config/a")
        self.assertEqual(self.get("/config/a?defaultToGlobal=true"), {"compatibilityLevel": "FULL"})
        self.assertFalse(check()["is_compatible"])

    def test_modes_allow_an_import_and_forbid_changes(self):
        self.assert_code(42205, "POST", "/subjects/a/versions", INT | {"id": 100})
        self.registry.ok("PUT", "/mode", {"mode": "IMPORT"})
        self.assertEqual(self.registry.add("a", "int", id=100, version=7), 100)
        self.assert_code(42205, "POST", "/subjects/a/versions", LONG | {"id": 100})
        self.registry.ok("PUT", "/mode", {"mode": "READONLY"})
        self.assert_code(42205, "POST", "/subjects/a/versions", LONG)
        self.registry.ok("PUT", "/mode/a", {"mode": "READWRITE"})
        self.assertEqual(self.registry.add("a", "long"), 101)
        self.assertEqual(self.get("/subjects/a/versions"), [7, 8])
        self.registry.ok("PUT", "/mode", {"mode": "READONLY_OVERRIDE"})
        self.assert_code(42205, "DELETE", "/subjects/a")

    def test_records_are_decoded_on_request(self):
        self.registry.add("a", "int")
        key, value = (base64.b64encode(data).decode() for data in (b"\0\0\0\0\1\4", b"\0\0\0\0\2"))
        records = [{"key_base64": key, "value_base64": value}, {"value": "plain"}]
        self.served.post("/v1/topics", {"name": "t", "records": records})
        path = "/v1/records?topic=t&partition=0"
        framed, plain = self.served.get(path + "&decode=true")["records"]
        self.assertEqual(framed["decoded_key"], {"schema_id": 1, "json": 2})
        self.assertEqual(framed["decoded_value"], {"schema_id": 2, "problem": "Schema 2 not found"})
        self.assertNotIn("decoded", json.dumps([plain, self.served.get(path)]))
        self.assert_refused(self.served.call("GET", path + "&decode=1"), 400, "true, false")

    def test_a_contract_sees_the_fields_of_a_protobuf_record(self):
        text = 'syntax = "proto3"; message Order { int64 cups = 1; }'
        body = {"schema": text, "schemaType": "PROTOBUF"}
        self.registry.ok("POST", "/subjects/t-value/versions", body)
        pact = {
            "consumer": {"name": "till"},
            "provider": {"name": "t"},
            "messages": [{"description": "an order", "contents": {"cups": 2}}],
            "metadata": {"pactSpecification": {"version": "3.0.0"}},
        }
        self.served.post("/v1/topics", {"name": "t"})
        contract = self.served.post("/v1/contracts", {"topic": "t", "pacts": [pact], "fail": False})
        two, three = (b"\0\0\0\0\1\0\x08" + bytes([cups]) for cups in (2, 3))
        self.served.kcat("-P", "-t", "t", stdin=two + b"\n" + three)
        report = self.served.get(f"/v1/contracts/{contract['id']}")
        self.assertEqual((report["checked"], report["violated"]), (2, 1))
        self.assertIn("$.cups", report["violations"][0])

    def test_a_command_is_told_the_address(self):
        result = run_program("run", "--", "sh", "-c", "curl -sf $SCHEMA_REGISTRY_URL/schemas/types")
        self.assertIn("AVRO", result.stdout)

    @unittest.skipUnless(sys.platform == "linux", "needs a second loopback address")
    def test_at_another_address_the_token_is_the_password(self):
        served = self.serve("--listen", "127.0.0.2")
        registry = RegistryClient(self, served)
        login = {
            "Authorization": "Basic " + base64.b64encode(f"me:{served.token}".encode()).decode()
        }
        self.assertEqual(registry.call("GET", "/subjects", None, login), (200, []))
        self.assertEqual(registry.call("GET", "/subjects")[0], 401)

    def test_a_port_that_is_taken_is_named(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = str(taken.getsockname()[1])
            result = run_program("serve", "--port", "0", "--registry-port", port)
        self.assertEqual(result.returncode, 2)
        self.assertIn(port, result.stderr)
