from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from palmary_models.synthetic.hands import synthetic_hand_jpeg
from tests.console.browser import FILMED_PALM, file, upload
from tests.service.harness import ok, png


def test_a_palm_is_enrolled_matched_and_erased(console, api):
    console.open("Enrol")
    console.main.get_by_label("Left").check()
    console.enrol(" ana ", upload(1, 0), upload(1, 1))
    expect(console.main).to_contain_text("Enrolled ana with 2 images")
    assert api.subjects()[0]["palms"] == [{"hand": "left", "bands": {"white": 2}}]

    console.open("Identify")
    console.choose(upload(1, 9))
    expect(console.result.get_by_role("heading")).to_have_text("ana")
    expect(console.result).to_contain_text("passes the threshold of 40.0")
    expect(console.result.get_by_alt_text("crop")).to_have_js_property("naturalWidth", 128)

    console.result.get_by_role("heading").get_by_role("button").click()
    console.press("Erase")
    console.submit("Erase")
    expect(console.main).to_contain_text("Nobody is enrolled")
    assert api.who(1) is None


def test_a_stranger_a_false_claim_and_a_tie_get_no_name(console, api):
    ok(api.enrol("ana", 1), 201)
    ok(api.enrol("ben", 2), 201)
    heading = console.result.get_by_role("heading")
    console.choose(upload(3))
    expect(heading).to_have_text("Not recognised")
    expect(console.result.get_by_text("ana")).to_be_hidden()

    ok(api.enrol("twin", 1, allow_duplicate="true"), 201)
    console.choose(upload(1, 9))
    expect(heading).to_have_text("More than one subject fits")

    console.main.get_by_label("Compare with").fill("ben")
    console.page.keyboard.press("Enter")
    expect(heading).to_have_text("Not recognised as ben")


def test_a_bad_file_is_named_and_the_good_one_is_kept(console, api):
    console.choose(file("notes.png", b"not a picture"))
    expect(console.result).to_contain_text("notes.png: The file is not an image")

    console.open("Enrol")
    console.enrol("ana", upload(1), file("empty.png", b""))
    expect(console.main.get_by_role("alert")).to_contain_text("empty.png: ")
    assert api.names() == []
    console.press("Remove empty.png")
    console.press("Enrol")
    expect(console.main).to_contain_text("Enrolled ana with 1 image")

    console.enrol("ben", upload(1, 1))
    expect(console.main.get_by_role("alert")).to_contain_text("already enrolled under ana")


def test_a_dropped_file_is_enrolled_in_the_chosen_band(console, api):
    console.open("Enrol")
    dragged = console.page.evaluate_handle(
        """bytes => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
            return transfer;
        }""",
        list(png(1)),
    )
    console.main.get_by_text("Drop images").dispatch_event("drop", {"dataTransfer": dragged})
    console.main.get_by_label("Band of dropped.png").select_option("nir")
    console.main.get_by_label("Subject", exact=True).fill("ana")
    console.press("Enrol")
    expect(console.main).to_contain_text("Enrolled ana")
    assert api.subjects()[0]["palms"][0]["bands"] == {"nir": 1}


def test_the_camera_guides_enrols_identifies_and_is_then_released(console, api):
    console.open("Enrol")
    console.main.get_by_label("Camera", exact=True).check()
    expect(console.main.get_by_role("listitem")).to_have_count(3)
    # The film comes round to its empty scene.
    expect(console.main.get_by_role("status").first).to_contain_text("The image is blank")
    console.main.get_by_label("Subject", exact=True).fill("ana")
    console.press("Enrol")
    expect(console.main).to_contain_text("Enrolled ana with 3 images")
    photo = {"white": synthetic_hand_jpeg(FILMED_PALM, 9)}
    assert ok(api("POST", "/v1/identify", files=photo))["match"]["subject"] == "ana"

    console.open("Identify")
    console.main.get_by_label("Camera", exact=True).check()
    expect(console.result.get_by_role("heading")).to_have_text("ana")
    stream = console.main.get_by_label("Camera preview").evaluate_handle("v => v.srcObject")
    console.open("Subjects")
    assert not stream.evaluate("stream => stream.active")


def test_a_blocked_camera_is_explained(console):
    console.page.context.clear_permissions()
    console.main.get_by_label("Camera", exact=True).check()
    expect(console.main.get_by_role("alert")).to_contain_text("The camera is blocked")


@pytest.mark.parametrize("width", [1280, 320])
def test_one_button_loads_a_demo_whose_probes_answer_as_labelled(console, api, width):
    console.page.set_viewport_size({"width": width, "height": 700})
    console.press("Load demo palms")
    probes = console.main.locator("button:has(img)")
    expect(probes).to_have_count(6)
    for index in (0, 4, 1, 5, 2, 3):
        label = probes.nth(index).inner_text()
        probes.nth(index).click()
        answer = "Not recognised" if label == "Stranger" else label
        expect(console.result.get_by_role("heading")).to_have_text(answer)
    assert api.names() == []
    for view in ("Identify", "Enrol", "Subjects", "Galleries", "Keys", "Model", "Activity"):
        console.open(view)
        assert console.page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_demo_loads_from_galleries_and_knows_none_of_the_examples(console, api):
    ok(api.enrol("ana", 1), 201)
    console.open("Galleries")
    console.press("Load demo palms")
    expect(console.main.locator("button:has(img)")).to_have_count(6)
    demo = replace(api, gallery="synthetic-demo")
    assert len(demo.names()) == 8
    for name in ("palm-1-a.png", "palm-2-a.png", "hand-1.jpg"):
        image = (Path(__file__).parents[2] / "examples" / name).read_bytes()
        assert ok(demo("POST", "/v1/identify", files={"white": image}))["decision"] == "no_match"
