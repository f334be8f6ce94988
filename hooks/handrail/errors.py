"""The errors that a person can act on."""


class HandrailError(Exception):
    """Its text is shown as it is: what happened, where, and what mends it."""


class StoreError(HandrailError):
    """The state folder or its database cannot be used."""
