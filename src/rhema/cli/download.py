"""`rhema download`."""

from rhema.cli.common import Model, print_message
from rhema.i18n import Message


def download(model: Model = None) -> None:
    """Fetch and prepare the models, for use offline."""
    from rhema.encoder.runtime import prepare_models

    prepare_models(model)
    print_message(Message("cli.models_ready"))
