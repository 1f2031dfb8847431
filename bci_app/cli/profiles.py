"""bci-app profiles: list and look after the stored profiles."""

from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from bci_app.acquisition.files.bids import export_bids
from bci_app.calibration.profiles.profile import Profile
from bci_app.calibration.profiles.store import UserStore, users
from bci_app.cli.terminal import show
from bci_app.errors import BciError
from bci_app.home import Kind, check_output
from bci_app.live.progress import days

_NEEDS = {"use": "a profile's name", "export": "a path", "import": "a path", "bids": "a path"}


def run(arguments: Namespace) -> None:
    """List everyone's profiles, or act on one person's."""
    action = arguments.action
    if action == "list" and arguments.user is None:
        entries = [UserStore(user).entry() for user in users()]
        show(arguments, [asdict(entry) for entry in entries], [*map(str, entries)] or ["Nobody has calibrated yet."])
        return
    if arguments.user is None:
        raise BciError(f"Say whose profile with --user NAME, as in: bci-app profiles {action} --user NAME.")
    if action in _NEEDS and not arguments.path:
        raise BciError(f"'profiles {action}' needs {_NEEDS[action]}.")
    if action not in _NEEDS and arguments.path:
        raise BciError(f"'profiles {action}' takes no path.")
    if arguments.profile and action != "export":
        raise BciError(f"'profiles {action}' takes no --profile.")
    store = UserStore(arguments.user)
    if action in ("list", "history"):
        _show_history(arguments, store)
    elif action == "progress":
        _show_progress(arguments, store)
    else:
        message = _act(arguments, store)
        show(arguments, {"user": store.user, "action": action, "message": message}, [message])


def _show_history(arguments: Namespace, store: UserStore) -> None:
    store.current_path()
    entries = store.entries().values()
    lines = [f"{entry.name:15}{entry}{' (in use)' if entry.current else ''}" for entry in entries]
    show(arguments, [asdict(entry) for entry in entries], lines)


def _show_progress(arguments: Namespace, store: UserStore) -> None:
    store.current_path()
    found = days(store)
    data = [asdict(day) | {"date": day.date.isoformat()} for day in found]
    show(arguments, data, [*map(str, found)] or ["There are no trials yet."])


def _act(arguments: Namespace, store: UserStore) -> str:
    """Carry out the action, and say what was done."""
    match arguments.action:
        case "back":
            return f"'{store.user}' now uses the profile of {store.go_back().created}."
        case "use":
            return f"'{store.user}' now uses the profile of {store.use(arguments.path).created}."
        case "export":
            store.load(arguments.profile).save(check_output(arguments.path, Kind.PROFILE))
            return f"Exported to {arguments.path}."
        case "import":
            store.save(Profile.load(arguments.path))
            return f"Imported for '{store.user}'."
        case "bids":
            count = export_bids(store.recorded(), Path(arguments.path), arguments.subject)
            return f"Recordings exported to {arguments.path}: {count}."
    if store.folder.is_dir() and not arguments.yes:
        raise BciError(f"This deletes every profile and recording of '{store.user}'; add --yes to confirm.")
    store.delete()
    return f"Deleted '{store.user}' with all their recordings."
