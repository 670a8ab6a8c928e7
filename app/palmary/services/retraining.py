"""Show the state of a gallery's models, and have them trained on demand."""

from typing import Literal

from palmary import schemas
from palmary.problems import Fault, ServiceError
from palmary.services.caller import Caller
from palmary.services.service import Service
from palmary.storage import engines, models
from palmary.storage.models import BandState
from palmary_models.features.template import EXTRACTOR_VERSION

_POLL_SECONDS = 0.05


def status(caller: Caller) -> schemas.Models:
    """Describe the model of each band."""
    with caller.read() as tx:
        gallery = caller.gallery(tx).key
        states, leased = models.states(tx, gallery), models.leased_gallery(tx) == gallery
    bands = {
        state.band: schemas.BandModel(**vars(state), state=_describe(caller, state, leased))
        for state in sorted(states, key=lambda state: state.band)
    }
    return schemas.Models(gallery=caller.gallery_name, extractor=EXTRACTOR_VERSION, bands=bands)


def retrain(service: Service, caller: Caller, wait: bool) -> schemas.Models:
    """Ask for a training of every band and, with `wait`, see this replica put it to use."""
    with caller.write() as tx:
        gallery, revision = caller.gallery(tx).key, tx.revision
        for state in models.states(tx, gallery):
            models.mark(tx, gallery, state.band, wanted=revision, demanded=revision)
        caller.audit(tx, "model.retrain_requested")
    service.trainer.failure = None
    service.trainer.wake.set()
    while wait and not _served(service, caller, revision):
        if service.stopping.wait(_POLL_SECONDS):
            raise engines.unavailable("This replica is stopping. Another will do the training.")
    return status(caller)


def _served(service: Service, caller: Caller, revision: int) -> bool:
    with caller.read() as tx:
        states = models.states(tx, caller.gallery(tx).key)
    asked = [state for state in states if state.demanded >= revision]
    errors = [state.error for state in asked if state.attempted >= revision]
    if error := next(filter(None, errors), service.trainer.failure):
        raise ServiceError(Fault.TRAINING_FAILED, error)
    return all(state.covered >= revision and _in_use(caller, state) for state in asked)


def _in_use(caller: Caller, state: BandState) -> bool:
    return caller.roster().versions.get(state.band, 0) >= state.version


def _describe(
    caller: Caller, state: BandState, leased: bool
) -> Literal["ready", "pending", "training", "failed"]:
    if state.wanted <= state.covered:
        return "ready" if _in_use(caller, state) else "training"
    if leased:
        return "training"
    return "failed" if state.error and state.attempted >= state.wanted else "pending"
