"""The page in Chromium, against the real command."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import shallowcode
from shallowcode import Note
from shallowcode.cli.main import main

MARKUP = '<img src=x onerror="window.ran=1"><b>&amp'
PATIENCE_MS = 120_000


@pytest.fixture(scope="module")
def browser():
    """For this module alone, since Playwright keeps an event loop running."""
    if not (path := os.environ.get("SHALLOWCODE_CHROMIUM") or shutil.which("chromium")):
        give_up = pytest.fail if "CI" in os.environ else pytest.skip
        give_up("install chromium, or name it in SHALLOWCODE_CHROMIUM")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Tab:
    def __init__(self, page):
        self.page, self.find = page, page.locator

    def settle(self):
        """The page drops keys while it waits for the server."""
        self.page.wait_for_selector("main[aria-busy=false], dialog[open]", state="attached")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.settle()

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def choose(self, key, text):
        """Open a dialog, type, and take what comes first."""
        self.press(key)
        self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        self.page.wait_for_selector("main[aria-busy=false]")

    def shows(self, sentence):
        expect(self.find("#evidence")).to_have_text(sentence)

    def texts(self, selector):
        return self.find(selector).all_text_contents()


@pytest.fixture
def visit(browser):
    """Opens a server's page. No test may see a script fail, or a request leave the server's origin."""
    contexts, faults = [], []

    def visit(server, reviewer="first"):
        contexts.append(context := browser.new_context())
        context.on("request", lambda own: own.url.startswith(f"http://{server.host}/") or faults.append(own.url))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(error.error))
        tab = Tab(context.new_page())
        tab.page.goto(server.address)
        tab.find("dialog input").fill(reviewer)
        tab.page.keyboard.press("Enter")
        tab.page.wait_for_selector("main[aria-busy=false]")
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert not faults


def test_review_by_keyboard_then_kill_restart_and_export(start_server, visit, toy_model, tmp_path, labels):
    sentences = [
        "She has gout.",
        "She has asthma and anemia.",
        "She has knee pain.",
        "Seen for pneumonia again.",
        "Her hip gives her pain.",
        "Known afib for years.",
        "We treated his asthma today.",
        "Seen for anemia again.",
    ]
    (tmp_path / "a.txt").write_text(" ".join(sentences))
    (tmp_path / "b.txt").write_text(sentences[0])
    project = tmp_path / "p.db"
    server = start_server(project, "--add", tmp_path / "a.txt", tmp_path / "b.txt", "--model", toy_model)
    tab = visit(server)

    tab.shows(sentences[0])
    tab.press("Shift+Enter")
    expect(tab.find("#saved")).to_have_text("✓ Saved for 2 sentences")
    tab.press("ArrowDown", "x")
    assert tab.texts(".rejected .code") == ["A1"]
    tab.press("Enter", "s")
    expect(tab.find("dialog li", has_text="hip pain")).to_be_visible()
    tab.press("Escape")
    tab.choose("s", "chest")
    tab.press("Enter", "t", "t", "f", "h")
    assert tab.texts(".tag.status") == ["possible", "family", "past"]
    tab.press("Enter")
    tab.choose("a", "hip pa")
    tab.press("m", "c", *["ArrowLeft"] * 4, "ArrowRight", "Space", *["ArrowRight"] * 3, "Space", "Enter")
    assert tab.texts("[aria-current=true] q") == ["hip … pain"]
    tab.press("Enter", "n", "ArrowRight", "Enter")
    expect(tab.find("main")).to_contain_text("Nothing is left")
    tab.press("u")
    tab.shows(sentences[7])
    tab.press("v")
    assert sorted(tab.texts(".entry.on .code")) == ["A1", "G1", "L1", "P2", "P3"]
    tab.press("Enter")
    expect(tab.find("#saved")).to_have_text("✓ Saved")

    server.close()
    assert server.process.returncode == -9
    restarted = start_server(project, "--port", server.port)
    tab.press("Enter")
    expect(tab.find("#alert")).to_contain_text("token changes")
    tab = visit(restarted)
    tab.shows(sentences[7])
    expect(tab.find("#count")).to_have_text("7 / 9")
    assert restarted.interrupt() == 0

    out = tmp_path / "out.jsonl"
    assert main(["convert", str(project), "--out", str(out)]) == 0
    assert labels(out) == [
        (sentences[0], "G1"),
        (sentences[1], "L1"),
        (sentences[2], "P3", "knee pain"),
        (sentences[3], "L2"),
        (sentences[4], "P2", "hip", "pain"),
        (sentences[0], "G1"),
    ]
    note = shallowcode.read_corpus(out)[0]
    assert (note.facts[3].status, note.facts[3].subject, note.facts[3].historical) == ("possible", "family", True)
    assert [note.text[slice(*span)] for span in note.labelled] == [" ".join(sentences[:6])]
    assert sorted(own.code for own in note.codes) == ["A1", "G1", "L1", "P2", "P3"]


def test_review_by_mouse(server, add, visit, labels):
    add("She has gout. She has asthma and anemia.")
    tab = visit(server)
    tab.click("#context >> text=asthma")
    tab.click(".entry:has-text('anemia') .switch")
    tab.click("footer >> text=Add")
    tab.find("dialog input").fill("pain")
    tab.click("dialog li:has-text('P2')")
    tab.click("footer >> text=Mark words")
    tab.click(".token:text-is('She')")
    tab.click("text=Use these words")
    tab.click("text=Accept the sentence")
    assert labels(server.path) == [("She has asthma and anemia.", "L1"), ("She has asthma and anemia.", "P2", "She")]
    tab.click("nav >> text=Progress")
    assert tab.texts(".figure b") == ["1 of 2", "0 of 1", "–", "50.0%"]
    tab.click("button.link:text-is('A1')")
    tab.shows("She has gout.")


def test_edits_can_be_undone_and_outlast_a_look_elsewhere(server, add, visit):
    add("She has gout. She has asthma.")
    tab = visit(server)
    tab.press("t", "x", "u", "]")
    tab.shows("She has asthma.")
    tab.press("[", "p", "Escape", "v", "v", "?", "Escape", "i")
    expect(tab.find("dialog")).to_contain_text("G1 gout")
    tab.press("i")
    tab.choose("w", "first")
    assert tab.texts(".entry.on .tag.status") == ["absent"]


def test_highlights_and_marks_after_emoji_and_crlf(server, add, visit, labels):
    add("👩‍⚕️ 😀 Well.\r\n\r\nHe lives alone.\r\n😀😀 She has 😀 gout and asthma.")
    tab = visit(server)
    tab.choose("o", "informative")
    assert tab.texts("#evidence .solid") == ["gout", "asthma"]
    assert tab.texts("#context .current") == ["😀😀 She has 😀 gout and asthma."]
    tab.press("m", "ArrowLeft", "Shift+ArrowRight", "Enter", "Enter")
    assert [own[1:] for own in labels(server.path)] == [("G1", "😀 gout"), ("L1",)]
    tab.press("v")
    assert tab.texts("#evidence .solid") == ["gout", "asthma"]


def test_split_and_overlapping_evidence_is_told_apart_without_colour(server, add, first, visit):
    add("Knee and hip pain. He lives alone.")
    knee, hip = [[0, 4], [13, 17]], [[9, 17]]
    first.give(first.next(), {"code": "P1", "evidence": [knee]}, {"code": "P2", "evidence": [hip]})
    tab = visit(server)
    tab.press("[")
    for number, solid, gap in ((1, "Kneepain", " and hip "), (2, "hip pain", "")):
        assert "".join(tab.texts(f".solid[data-entry='{number}']")) == solid
        assert "".join(tab.texts(f".gap[data-entry='{number}']")) == gap
        expect(tab.find(f"sup[data-number='{number}']")).to_be_visible()
    expect(tab.find(".gap").first).to_have_css("border-bottom-style", "dotted")


@pytest.mark.parametrize("width", [1280, 420])
def test_a_sentence_stays_in_sight_of_its_many_codes(server, add, visit, width):
    add("She has gout, asthma, anemia, pneumonia, knee pain, hip pain, chest pain, afib and heart failure.")
    tab = visit(server)
    tab.page.set_viewport_size({"width": width, "height": 640})
    tab.press(*["ArrowDown"] * 8)
    for selector in ("#evidence .lit", "[aria-current=true] .code", "button.primary"):
        expect(tab.find(selector).first).to_be_in_viewport()


def test_markup_stays_text(server, add, first, visit):
    add(Note(MARKUP, f"She has gout {MARKUP}", meta={MARKUP: MARKUP}))
    first.accept(first.next())
    tab = visit(server, MARKUP)

    def is_text(*selectors):
        for selector in selectors:
            expect(tab.find(selector)).to_contain_text(MARKUP)
        assert tab.page.evaluate("window.ran") is None and tab.find("img").count() == 1

    tab.choose("o", "second")
    is_text(".note h2", ".note > p", "#context", "#evidence", "#choices")
    tab.press("a")
    tab.find("dialog input").fill(MARKUP)
    expect(tab.find("dialog")).to_contain_text("Nothing found")
    tab.press("Escape", "m")
    is_text("#evidence")
    tab.press("Escape", "n", "d")
    is_text(".disputes p:first-child", ".disputes p:last-child")
    tab.press("Enter")
    is_text(".history")
    tab.press("v")
    is_text("#evidence")
    tab.press("p")
    is_text(".card:has-text('Both reviewed')")


def test_a_disagreement_is_settled_and_that_is_undone(server, add, first, visit, labels):
    add("She has gout and asthma.")
    first.accept(first.next())
    tab = visit(server, "second")
    tab.choose("o", "second")
    tab.press("2", "x", "Enter", "d")
    assert tab.texts(".disputes .quiet") == ["first: L1", "second: nothing more"]
    tab.press("Enter", "x", "Enter")
    expect(tab.find("main")).to_contain_text("There are none")
    assert [own[1] for own in labels(server.path)] == ["L1", "G1"]
    tab.press("u")
    expect(tab.find(".tag.disputed")).to_be_visible()


def test_a_failed_save_is_shown_and_keeps_the_edits(server, add, visit, labels, tmp_path):
    add("She has gout. She has asthma.")
    tab = visit(server)
    tab.press("t")
    moved = server.path.rename(tmp_path / "moved.db")
    tab.press("Enter")
    expect(tab.find("#alert")).to_contain_text(re.compile("Not saved: .*project.db"))
    moved.rename(server.path)
    tab.page.context.set_offline(True)
    tab.press("Enter")
    expect(tab.find("#alert")).to_contain_text("Not saved: the server does not answer")
    assert (tab.texts("#saved"), tab.texts(".tag.status"), labels(server.path)) == (["Not saved"], ["absent"], [])
    tab.page.context.set_offline(False)
    tab.press("Enter")
    expect(tab.find("#alert")).to_be_hidden()
    assert shallowcode.read_corpus(server.path)[0].facts[0].status == "absent"


def test_a_stale_tab_cannot_overwrite(server, add, visit, labels):
    add("She has gout. She has asthma.")
    tab, stale = visit(server), visit(server)
    tab.press("t", "Enter")
    stale.press("n")
    expect(stale.find("#alert")).to_contain_text("another tab")
    assert (stale.texts(".tag.status"), len(labels(server.path))) == (["absent"], 1)
    stale.press("n")
    assert labels(server.path) == []


def test_retraining_from_the_page(server, add, first, visit):
    add(*(f"She has asthma. Seen for podagra again on day {number}." for number in range(12)))
    tab = visit(server)
    tab.press("p", "r")
    expect(tab.find(".failed")).to_contain_text("nothing to learn from yet", timeout=PATIENCE_MS)

    for _ in range(11):
        first.accept(first.next())
        first.give(missed := first.next(), {"code": "G1", "evidence": [[[25, 32]]], "marked": True})
    tab.press("r")
    expect(tab.find(".running")).to_be_visible()
    expect(tab.find("#training td")).to_have_count(6, timeout=PATIENCE_MS)
    assert tab.texts("#training td")[1:] == ["9", "4 in sentences", "66.7%", "100.0%", "in use"]
    expect(tab.find("#training button")).to_be_visible(timeout=PATIENCE_MS)

    tab.choose("o", "note")
    tab.press("]")
    assert (tab.texts(".entry.on .code"), tab.texts("#evidence .solid")) == (["G1"], ["podagra"])
    assert server.ask("item", reviewer="second", item=missed["id"])["item"]["entries"] == missed["entries"] == []
    assert sorted(path.name for path in server.path.parent.iterdir()) == ["project.db", "project.db.model"]
