"""Runs a function in CPython, with the jobs in the test's own process."""

from contextlib import closing

import settled
from settled.calls.caller import Caller
from settled.engines.cpython.engine import CPythonEngine
from settled.frontends.python.interpreted.draft import Seeds, drafted
from settled.results.tables.tables import aggregate
from settled.running.call import Call
from settled.running.jobs.study_runner import StudyRunner
from settled.running.remedies import summarised, with_remedies
from settled.spec.config.overrides import merged
from settled.spec.config.schema import Config
from settled.spec.text.yaml_text import parse_yaml
from settled.store.folders import Folders
from settled.store.preparing import prepare_store


def resolved(function, **keys):
    return Call.of(function, {"engine": "python"} | keys).resolved()


def draft_of(function, written="{}", **keys):
    """No process starts. `written` is a config in YAML."""
    call = Call.of(function, keys)
    content = merged(parse_yaml(written, "the file"), parse_yaml(call.source, "the config"))
    return drafted(
        function, Config.parse(content, "the config"), call.arrays, Seeds(), loosely=False
    )


def drawn_from(draft, samples=1):
    """At each point, in one caller."""
    with closing(Caller()) as caller:
        caller.ask(draft.model.load(draft.arrays))
        orders = [draft.order(point, range(samples), 60, []) for point in draft.points]
        return [caller.ask(order) or caller.answer() for order in orders]


def run_function(function, **keys):
    """With the remedies that it needs."""

    def attempt(remedy):
        sweep, engine = resolved(function, **merged(keys, remedy)), CPythonEngine(1)
        prepare_store(sweep.outdir, sweep.experiment)
        given = Folders(sweep.outdir), sweep.study, sweep.config.execution
        try:
            for job in sweep.jobs():
                if problems := StudyRunner(*given, job, engine, lambda: False).run():
                    raise summarised(problems)
        finally:
            engine.release()
        aggregate(sweep)
        return settled.load(sweep.outdir)

    return with_remedies(attempt)
