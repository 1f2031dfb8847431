"""bci-app profiles"""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from bci_app.acquisition.files.bids import export_bids
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.cli.terminal import show
from bci_app.errors import BciError


def run(arguments: Namespace) -> None:
    action = arguments.action
    if action == "list" and arguments.user is None:
        entries = [UserStore(user).entry() for user in users()]
        show(arguments, [asdict(entry) for entry in entries], [*map(str, entries)] or ["Nobody has calibrated yet."])
        return
    if arguments.user is None:
        raise BciError(f"Say whose profile with --user NAME, as in: bci-app profiles {action} --user NAME.")
    if (action in ("export", "import", "bids")) != bool(arguments.path):
        raise BciError(f"'profiles {action}' {'takes no' if arguments.path else 'needs a'} path.")
    store = UserStore(arguments.user)
    if action in ("list", "history"):
        store.current_path()
        entries = [store.entry(path) for path in reversed(store.history())]
        show(arguments, [asdict(entry) for entry in entries], map(str, entries))
        return
    if action == "back":
        message = f"'{store.user}' now uses the profile of {store.go_back().created}."
    elif action == "export":
        store.load().save(arguments.path)
        message = f"Exported to {arguments.path}."
    elif action == "import":
        store.save(Profile.load(arguments.path))
        message = f"Imported for '{store.user}'."
    elif action == "bids":
        count = export_bids(sorted(store.recordings.glob("*.vhdr")), Path(arguments.path), arguments.subject)
        message = f"Recordings exported to {arguments.path}: {count}."
    else:
        if store.folder.is_dir() and not arguments.yes:
            raise BciError(f"This deletes every profile and recording of '{store.user}'; add --yes to confirm.")
        store.delete()
        message = f"Deleted '{store.user}' with all their recordings."
    show(arguments, {"user": store.user, "action": action, "message": message}, [message])
