import json
from dataclasses import replace

from playwright.sync_api import expect

from tests.console.browser import upload
from tests.service.harness import ok, png, problem

MARKUP = '<img src=x onerror="alert(1)">/../?&#%'


def test_subjects_are_searched_renamed_and_merged(console, api):
    for palm, (name, hand) in enumerate([("ana", "left"), ("ben", "left"), ("Anna", "right")]):
        ok(api.enrol(name, palm, hand=hand), 201)
    console.open("Subjects")
    console.main.get_by_label("Search by id").fill("AN")
    expect(console.main.locator("tbody button")).to_have_text(["ana", "Anna"])
    console.press("Anna")
    console.press("Rename")
    console.submit("Rename", subject="ben")
    expect(console.dialog.get_by_role("alert")).to_be_visible()
    console.submit("Rename", subject="ana 2")
    expect(console.main.get_by_role("heading", level=1)).to_have_text("ana 2")
    console.press("Merge")
    console.submit("Merge", target="ana")
    expect(console.main).to_contain_text("2 palms")
    assert api.names() == ["ana", "ben"]
    console.main.get_by_role("button", name="Erase sample").first.click()
    console.submit("Erase")
    expect(console.main).to_contain_text("1 palm")
    assert [api.who(0), api.who(2)] == [None, "ana"]


def test_the_list_labels_a_hand_that_was_not_stated(console, api):
    ok(api.enrol("ana", 1), 201)
    console.open("Subjects")
    expect(console.main.locator("tbody")).to_contain_text("Hand not stated, 1 image")


def test_one_palm_as_a_second_hand_is_explained(console, api):
    ok(api.enrol("ana", 1, hand="left"), 201)
    console.open("Enrol")
    console.enrol("ana", upload(1, 1))
    expect(console.main.get_by_role("alert")).to_contain_text("as the hand 'left'")


def test_a_long_list_comes_a_page_at_a_time(console, api):
    for number in range(52):
        fields = {"subject": f"s{number}", "allow_duplicate": "true"}
        ok(api("POST", "/v1/enrol", files={"white": png(1)}, data=fields), 201)
    console.open("Subjects")
    console.press("Show more")
    expect(console.main.locator("tbody button")).to_have_text([f"s{n}" for n in range(52)])


def test_ids_and_metadata_stay_text_and_survive_an_edit(console, api):
    metadata = {MARKUP: MARKUP, "badge": 12345678901234567891}
    ok(api.enrol(MARKUP, 1, metadata=json.dumps(metadata)), 201)
    console.open("Subjects")
    console.press(MARKUP)
    expect(console.main.get_by_text(MARKUP, exact=True)).to_have_count(3)
    assert not console.main.locator("img").count()
    assert console.page.url.endswith("/#subjects")

    console.press("Edit")
    text = console.dialog.get_by_label("Metadata").input_value()
    console.submit("Save", metadata=text.replace("badge", "card"), expires_at="2099-01-31T21:00")
    expect(console.main).to_contain_text("2099")
    with console.page.expect_download() as download:
        console.press("Export")
    exported = json.loads(download.value.path().read_text())
    assert exported["metadata"] == {MARKUP: MARKUP, "card": 12345678901234567891}
    assert exported["expires_at"] == "2099-01-31T12:00:00Z"  # The browser is in Tokyo.


def test_the_browser_refuses_markup_and_scripts_that_are_not_the_consoles(browser, sqlite_server):
    with browser.new_page() as page:
        page.goto(sqlite_server.url)
        attempt = "() => { try { document.body.innerHTML = '<b>' } catch (e) { return e.name } }"
        assert page.evaluate(attempt) == "TypeError"
    policy = sqlite_server.api("GET", "/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_a_key_is_made_shown_once_and_revoked(console, api):
    ok(api.enrol("ana", 1), 201)
    console.open("Keys")
    console.press("New key")
    console.submit("Create", name="front door")
    door = replace(api, key=console.page.get_by_label("Secret").input_value())
    assert door.who(1) == "ana"
    problem(replace(door, gallery=None).identify(1), 403, "forbidden")
    expect(console.dialog).to_have_count(1)
    console.submit("Done")
    console.press("Revoke", console.main.get_by_role("row", name="front door"))
    console.submit("Revoke")
    expect(console.main.get_by_role("row", name="front door")).to_contain_text("Revoked")
    problem(door.identify(1), 401, "unauthorised")


def test_a_gallery_is_made_set_trained_and_erased(console, api):
    staff = replace(api, gallery="staff")
    console.open("Galleries")
    console.press("New gallery")
    console.submit("Create", name="staff")
    row = console.main.get_by_role("row", name="staff")
    console.press("Edit", row)
    console.dialog.get_by_role("combobox").select_option(label="1 in 1,000,000 searches")
    console.submit("Save")
    expect(row).to_contain_text("1 in 1,000,000")
    ok(staff.enrol("ana", 1), 201)
    assert ok(staff.identify(1))["threshold"] == 60

    console.open("Model")
    console.press("Retrain now")
    expect(console.page.get_by_text("The new model is in use")).to_be_visible()
    expect(console.main.get_by_role("row", name="White")).to_contain_text("Ready")
    console.open("Activity")
    expect(console.main).to_contain_text("Model retrain requested")

    console.open("Galleries")
    console.press("Erase", row)
    console.submit("Erase", name="default")
    expect(console.dialog.get_by_role("alert")).to_contain_text("Type staff")
    console.submit("Erase", name="staff")
    expect(row).to_have_count(0)
    problem(staff.identify(1), 404, "not-found")


def test_a_key_sees_only_what_it_may_do_until_it_is_revoked(visitor, api):
    ok(api.enrol("ana", 1), 201)
    door, id = api.new_key("identify", galleries=[api.gallery])
    visitor.page.goto(visitor.url)
    expect(visitor.main.get_by_role("heading")).to_have_text("Sign in")
    expect(visitor.main.get_by_role("alert")).to_have_count(0)
    visitor.sign_in("wrong")
    expect(visitor.main.get_by_role("alert")).to_contain_text("unknown")

    visitor.sign_in(door.key)
    expect(visitor.page.get_by_role("navigation").get_by_role("link")).to_have_text(["Identify"])
    visitor.page.reload()
    visitor.choose(upload(1, 9))
    expect(visitor.result.get_by_role("heading")).to_have_text("ana")
    ok(api("DELETE", f"/v1/admin/keys/{id}"), 204)
    visitor.choose(upload(1, 8))
    expect(visitor.main.get_by_role("heading", level=1)).to_have_text("Sign in")
    assert visitor.page.evaluate("sessionStorage.length + localStorage.length") == 0


def test_a_palm_is_enrolled_by_keyboard_alone(console, api):
    keyboard = console.page.keyboard

    def tab_to(target):
        target.wait_for(state="attached")
        for _ in range(40):
            keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return
        raise AssertionError(f"Tab never reaches {target}")

    tab_to(console.page.get_by_role("link", name="Enrol"))
    keyboard.press("Enter")
    expect(console.main.get_by_role("heading", name="Enrol", exact=True)).to_be_focused()
    with console.page.expect_file_chooser() as chooser:
        tab_to(console.main.get_by_label("Drop images"))
        keyboard.press("Space")
    chooser.value.set_files(upload(1))
    tab_to(console.main.get_by_label("Subject", exact=True))
    keyboard.type("ana\n")
    expect(console.main).to_contain_text("Enrolled ana")
    assert api.who(1) == "ana"
