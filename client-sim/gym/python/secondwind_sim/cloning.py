"""What a game and the environments share: each can be cloned in the middle of play."""

from copy import deepcopy
from typing import Any, Self


class Cloneable:
    """Gives `clone`, and makes `copy.deepcopy` do the same.

    Without it, `deepcopy` would go by how an environment is pickled, which keeps only its options.
    """

    def clone(self) -> Self:
        """Return a twin that plays on independently. Given the same calls, the two go alike."""
        return deepcopy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Clone every attribute, the running games included."""
        twin = memo[id(self)] = object.__new__(type(self))
        twin.__dict__.update(deepcopy(self.__dict__, memo))
        return twin
