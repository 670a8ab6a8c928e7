"""The base of the errors that an evaluation raises."""


class EvaluationError(ValueError):
    """The evaluation cannot run as asked. The message names the cause and what to do."""
