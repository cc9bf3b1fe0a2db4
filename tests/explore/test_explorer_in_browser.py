import csv

from playwright.sync_api import expect

from kgcluster import Corpus

expect.set_options(timeout=30_000)


def run_query(page, text):
    page.get_by_label("SPARQL query").fill(text)
    page.keyboard.press("Control+Enter")


def test_from_a_search_to_a_documents_events_and_graph(visit, server, awkward):
    page = visit(server.url)
    page.fill("#search", "zanzibar")
    expect(page.locator(".documents mark")).to_have_text(["Zanzibar"])
    page.click(".documents a")
    expect(page.locator("#panel h2")).to_have_text(awkward.id)
    expect(page.locator("#panel")).to_contain_text("Evidence for the next best")

    page.get_by_text("Events and graph").click()
    expect(page.locator(".marked")).to_have_text(awkward.text)
    expect(page.locator(".marked .role").first).to_have_text("Petrolux")
    page.locator(".marked .event", has_text="sold").hover()
    expect(page.locator(".graph .event.lit")).to_contain_text("sell")
    expect(page.locator(".graph .node.lit", has_text="Petrolux")).to_be_visible()


def test_pointing_at_an_event_brings_it_into_view_in_the_graph(visit, serve, store_copy, news):
    with Corpus(store_copy) as corpus:
        corpus.add([{"id": "long", "text": " ".join(row["text"] for row in news)}])
    page = visit(f"{serve(store_copy).url}#/read/long")
    node = page.locator(".graph .event", has_text="chop")
    expect(node).to_be_attached()
    expect(node).not_to_be_in_viewport()
    page.locator(".marked .event", has_text="chopped").hover()
    expect(node).to_be_in_viewport()


def test_two_documents_side_by_side(visit, server, awkward):
    page = visit(f"{server.url}#/document/oil-7")
    page.get_by_text("Compare with").click()
    page.get_by_label("Second document's id").fill(awkward.id)
    page.keyboard.press("Enter")
    expect(page.locator(".boxed").last).to_have_text(awkward.text)
    for layer in "lexical", "syntactic", "semantic":
        expect(page.locator(".card h4", has_text=layer).first).to_be_visible()
    expect(page.locator(".card", has_text="lexical").first).to_contain_text("oil")
    expect(page.locator(".match").first).to_contain_text("Petrolux sold its gas pipeline")


def test_results_link_to_clusters_and_documents(visit, server, awkward):
    page = visit(server.url)
    page.get_by_role("link", name="SPARQL").click()
    page.locator("tr", has_text=awkward.label).get_by_role("link").click()
    expect(page.locator("#panel h2")).to_have_text(awkward.label)

    page.go_back()
    page.locator(".packaged b").get_by_text("kinds-of", exact=True).click()
    page.get_by_label("?concept").fill("vehicle")
    page.keyboard.press("Enter")
    expect(page.locator("tbody tr").first).to_contain_text("vehicle")
    page.locator("tr", has_text="truck").get_by_role("link").first.click()
    expect(page.locator("#panel h2")).to_have_text("oil-6")


def test_own_query_its_links_and_its_download(visit, server, awkward):
    page = visit(f"{server.url}#/sparql")
    run_query(
        page,
        """SELECT ?d ?c ?text (<javascript:alert(1)> AS ?other)
        { ?d nif:isString ?text ; dcterms:subject ?c FILTER CONTAINS(?text, "Zanzibar") }""",
    )
    expect(page.locator("td").nth(2)).to_have_text(awkward.text)
    expect(page.locator("td a")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    assert download.value.suggested_filename == "results.csv"
    with download.value.path().open(encoding="utf-8", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == [awkward.text]
    page.locator("td a").first.click()
    expect(page.locator("#panel h2")).to_have_text(awkward.id)


def test_a_faulty_query_is_explained_and_a_long_answer_is_cut(visit, server):
    page = visit(f"{server.url}#/sparql", expected=["status of 400"])
    run_query(page, "SELECT * { ?s nowhere:p ?o }")
    expect(page.get_by_role("alert")).to_contain_text("nowhere: is not declared")
    run_query(page, "SELECT ?p { ?s ?p ?o }")
    expect(page.locator(".results")).to_contain_text("The first 1,000 rows")


def test_every_view_fits_a_phone(visit, server):
    page = visit(server.url, 390, 844)
    for address, part in ("read/oil-7", ".graph"), ("pair/oil-1/oil-7", ".cards"), ("sparql", "table"):
        page.goto(f"{server.url}#/{address}")
        page.wait_for_selector(part)
        widths = page.locator("html, #sheet, .reading .scroller").evaluate_all(
            "(all) => all.map((e) => e.scrollWidth)"
        )
        assert max(widths) <= 390


def test_an_open_page_catches_up_with_the_store(visit, serve, store_copy):
    page = visit(serve(store_copy).url)
    expect(page.locator("#summary")).to_contain_text("40 documents")
    with Corpus(store_copy) as corpus:
        corpus.add([{"id": "new", "text": "The tanker brought crude oil to the refinery."}])
    page.locator("#tree .leaf").first.click()
    expect(page.locator("#summary")).to_contain_text("41 documents")
    page.fill("#search", "brought")
    page.locator(".documents a", has_text="brought").click()
    expect(page.locator("#panel")).to_contain_text("added after the run")
    expect(page.locator("#ring")).to_be_visible()
