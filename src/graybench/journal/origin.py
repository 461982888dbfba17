"""The machine on which a run was checked. A cluster job on another may not be fit to buy."""

import atexit
import socket
from contextlib import ExitStack
from typing import Self

from filelock import FileLock

from graybench.journal.claims import is_alive, new_owner
from graybench.journal.gate import Unstarted
from graybench.journal.store import Journal
from graybench.llm.endpoint import Endpoint
from graybench.records import Record


class Origin(Record):
    host: str
    owner: str
    """The name of a lock in the journal, which Snakemake holds while it runs."""

    @classmethod
    def here(cls, journal: Journal) -> Self:
        held = ExitStack()
        atexit.register(held.close)
        owner = held.enter_context(new_owner(journal.owners))
        return cls(host=owner["host"], owner=owner["id"])

    def refuse_unfit_node(self, journal: Journal, endpoint: Endpoint) -> None:
        """Raises Unstarted unless this machine sees the same server and the same locks."""
        if socket.gethostname() == self.host:
            return
        if endpoint.is_local:  # whoever listens there on this node would get the key
            raise Unstarted(
                f"{endpoint.base_url} is another server, or none, on any node but {self.host}; "
                "set base_url to an address that all nodes reach"
            )
        with FileLock(journal.folder / "claims.lock"):  # or a neighbour's look could pass for it
            sees_lock = is_alive(journal.owners, self.owner)
        if not sees_lock:
            raise Unstarted(
                f"a node does not see the lock that Snakemake took on {self.host}, so it cannot "
                "keep the spending cap; unless Snakemake had ended, move `journal` to a file "
                "system that shares flock between nodes"
            )
