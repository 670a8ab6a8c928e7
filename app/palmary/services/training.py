"""What the trainer does with the worker: train, extract anew, and put the results to use."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from palmary import logs
from palmary.services import jobs
from palmary.services.batching import batches
from palmary.services.replica import Replica
from palmary.services.worker import JobError, Worker
from palmary.storage import galleries, models, templates
from palmary.storage.models import BandState
from palmary.storage.records import ModelRecord
from palmary.storage.transactions import Position, Writing
from palmary_models.features.template import EXTRACTOR_VERSION


def train(replica: Replica, worker: Worker, state: BandState) -> None:
    """Train one band and store its model. A failure is stored instead, and the last model stays."""
    start = replica.database.position()
    try:
        model = worker.run(jobs.train, state.gallery, state.band, newest=False)
    except JobError as error:
        _record_failure(replica, [state], start, error)
        return
    with replica.database.write() as tx:
        if _still_applies(tx, state.gallery, start):
            _save(tx, model, start)


def extract_again(replica: Replica, worker: Worker, gallery: int) -> bool:
    """Give each sample a template of this release's extractor, and switch with new models.

    Return whether the switch was made.
    """
    database = replica.database
    with database.read() as tx:
        start, states = tx.position, models.states(tx, gallery)
        outdated = templates.lacking(tx, gallery, EXTRACTOR_VERSION)
    try:
        for batch in batches(outdated):
            made = worker.run(jobs.extract_again, batch)
            with database.write(publish=False) as tx:
                if not _still_applies(tx, gallery, start):
                    return False
                start = tx.position
                lacking = templates.lacking(tx, gallery, EXTRACTOR_VERSION, among=made)
                templates.add(tx, [(key, EXTRACTOR_VERSION, made[key]) for key in lacking])
        trained = [worker.run(jobs.train, gallery, state.band, newest=True) for state in states]
    except JobError as error:
        _record_failure(replica, states, start, error)
        return False
    with database.write() as tx:
        # A replica of the last release may have enrolled meanwhile: then a later round switches.
        unfinished = templates.lacking(tx, gallery, EXTRACTOR_VERSION)
        if unfinished or not _still_applies(tx, gallery, start):
            return False
        templates.drop_outdated(tx, gallery, EXTRACTOR_VERSION)
        for model in trained:
            _save(tx, model, start)
        record = next(record for record in galleries.load(tx) if record.key == gallery)
        galleries.save(tx, replace(record, generation=record.generation + 1))
    return True


def adopt_models(replica: Replica, worker: Worker) -> None:
    """Bring this replica to the stored models, whichever replica trained them."""
    with replica.database.read() as tx:
        states = models.states(tx)
    replica.refresh()
    for state in states:
        roster = replica.rosters.get(state.gallery)
        if roster and roster.generation != roster.record.generation:
            replica.rebuild(state.gallery)
        elif roster and roster.versions.get(state.band, 0) < state.version:
            sketches = worker.run(jobs.sketch, state.gallery, state.band)
            if sketches:
                replica.adopt(sketches)


def _still_applies(tx: Writing, gallery: int, start: Position) -> bool:
    """Tell whether the gallery has been neither erased nor restored since work on it began."""
    return tx.changes_since(start) is not None and bool(models.states(tx, gallery))


def _save(tx: Writing, model: ModelRecord, start: Position) -> None:
    state = next(state for state in models.states(tx, model.gallery) if state.band == model.band)
    if state.covered <= start.revision:
        models.save(tx, replace(model, version=state.version + 1), start.revision)
        logs.event("trained", band=model.band, version=state.version + 1, palms=model.palms)


def _record_failure(
    replica: Replica, states: Sequence[BandState], start: Position, error: JobError
) -> None:
    logs.event("training_failed", logging.ERROR, error=str(error))
    with replica.database.write() as tx:
        for state in states:
            if _still_applies(tx, state.gallery, start):
                models.mark(
                    tx, state.gallery, state.band, attempted=start.revision, error=str(error)
                )
