import pytest
from playwright.sync_api import expect

from palmary import schemas
from palmary.api.examples import EXAMPLES
from palmary.problems import Fault
from palmary_models.terms import Band
from tests.console.browser import upload
from tests.service.harness import problem


def test_the_reference_enrols_and_identifies_with_only_a_file_chosen(page, sqlite_server, api):
    page.goto(f"{sqlite_server.url}/docs")
    page.get_by_role("button", name="Authorize", exact=True).click()
    page.get_by_label("auth-bearer-value").fill(api.key)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").click()
    for shot, (name, answer) in enumerate([("enrol", '"samples"'), ("identify", '"ana"')]):
        call = page.locator(f"#operations-Recognition-{name}")
        call.get_by_text(f"/v1/{name}").click()
        call.get_by_placeholder("gallery").fill(api.gallery)
        expect(call.locator("[type=file]")).to_have_count(len(Band))
        call.locator("[data-property-name=red] [type=file]").set_input_files(upload(1, shot))
        # Swagger UI takes in what was entered after a delay, and shows nothing when it has.
        page.evaluate("new Promise(resume => setTimeout(resume, 1000))")
        call.get_by_role("button", name="Execute").click()
        expect(call.locator(".live-responses-table")).to_contain_text(answer)
    assert api.subjects()[0]["palms"][0]["bands"] == {"red": 1}


def test_the_reference_lists_every_type_of_error(page, sqlite_server):
    page.goto(f"{sqlite_server.url}/docs")
    page.get_by_text("Every type of error").click()
    expect(page.locator("details td code")).to_have_text([fault.type for fault in Fault])


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_example_is_valid_and_has_no_other_field(name):
    parsed = getattr(schemas, name).model_validate(EXAMPLES[name])
    assert parsed.model_dump(mode="json", exclude_unset=True) == EXAMPLES[name]


@pytest.mark.parametrize(
    "path", ["demo/11-0.jpg", "missing.js", "%2E%2E/__init__.py", "%00", "views", ""]
)
def test_nothing_else_is_served_beside_the_console(sqlite_server, path):
    problem(sqlite_server.api("GET", f"/console/{path}"), 404, "not-found")


def test_the_consoles_files_take_no_writes(sqlite_server):
    problem(sqlite_server.api("POST", "/console/main.js"), 405, "method-not-allowed")
