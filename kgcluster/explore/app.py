"""The explorer's routes, and the SPARQL 1.1 protocol at /sparql. None of them changes the store."""

from flask import Flask, Response, abort, request
from werkzeug.exceptions import HTTPException

from kgcluster.errors import KgclusterError, StoreError
from kgcluster.explore.answering import FormatError, LimitError, Question
from kgcluster.explore.catalogue import Json
from kgcluster.explore.origins import refuse_strangers
from kgcluster.explore.snapshots import Snapshots

MOST_REQUEST_BYTES = 1 << 20
_STATUS = {FormatError: 406, LimitError: 503, StoreError: 503}
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",  # the page holds the rest of its policy
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def create_app(snapshots: Snapshots, host: str) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=MOST_REQUEST_BYTES)
    app.before_request(lambda: refuse_strangers(request, host))
    app.after_request(_with_headers)
    app.register_error_handler(KgclusterError, _own_error)
    app.register_error_handler(HTTPException, _http_error)

    def ask(question: Question) -> Response:
        with snapshots.latest() as snapshot:
            body, media_type = snapshot.workers.ask(question, request.environ["waitress.client_disconnected"])
        return Response(body, mimetype=media_type, headers={"Vary": "Accept"})

    @app.route("/sparql", methods=["GET", "POST"])
    def sparql() -> Response:
        return ask(_protocol_question())

    @app.post("/api/query")
    def query() -> Response:
        return ask(_editor_question())

    @app.get("/")
    def page() -> str:
        with snapshots.latest() as snapshot, snapshot.views() as views:
            return views.page

    @app.get("/api/<any(documents, document, reading, pair):view>")
    def api(view: str) -> Json:
        given = request.args
        with snapshots.latest() as snapshot, snapshot.views() as views:
            if given.get("edition", views.edition) != views.edition:
                return {"edition": views.edition}  # the page's cluster numbers are out of date
            if view == "documents":
                cluster, offset = given.get("cluster", type=int), max(given.get("offset", 0, int), 0)
                return views.documents(cluster, given.get("search", ""), "flagged" in given, offset)
            if view == "pair":
                return views.pair(given["id"], given["other"])
            return views.document(given["id"]) if view == "document" else views.reading(given["id"])

    return app


def _protocol_question() -> Question:
    given = request.values
    if "update" in given or request.mimetype == "application/sparql-update":
        abort(
            403, "This endpoint is read-only. Change the store with `kgcluster add` and `kgcluster remove`."
        )
    queries = given.getlist("query")
    if request.method == "POST" and request.mimetype == "application/sparql-query":
        try:
            queries.append(request.get_data().decode())
        except UnicodeError:
            abort(400, "Send the query as UTF-8.")
    elif request.method == "POST" and request.mimetype != "application/x-www-form-urlencoded":
        abort(415, "POST a query as application/sparql-query or application/x-www-form-urlencoded.")
    if len(queries) != 1:
        abort(400, "Give exactly one query, as in /sparql?query=ASK{}. The editor is at /#/sparql.")
    default, named = (given.getlist(f"{kind}-graph-uri") for kind in ("default", "named"))
    return Question(queries[0], request.headers.get("Accept", ""), default, named)


def _editor_question() -> Question:
    form = request.form
    return Question(
        form["query"],
        accept=form.get("format", ""),
        packaged=form.get("packaged", ""),
        bindings={name[1:]: value for name, value in form.items() if name.startswith("$") and value},
        as_table="format" not in form,
    )


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _own_error(error: KgclusterError) -> Response:
    return Response(f"{error}\n", _STATUS.get(type(error), 400), mimetype="text/plain")


def _http_error(error: HTTPException) -> Response:
    return Response(f"{error.description}\n", error.code, error.get_headers(), mimetype="text/plain")
