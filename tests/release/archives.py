"""Folders as archives that hold no owner, time or place."""

import io
import tarfile


def pack(folder, path):
    with tarfile.open(path, "w:xz") as archive:
        for file in sorted(file for file in folder.rglob("*") if file.is_file()):
            member = tarfile.TarInfo(file.relative_to(folder).as_posix())
            content = file.read_bytes()
            # orbax notes the checkpoint's path in these, and never reads it.
            if file.name == "commit_success.txt":
                content = content.replace(bytes(folder), b".")
            assert bytes(folder) not in content
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


def contents(path):
    with tarfile.open(path) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


def unpack(path, folder):
    for name, content in contents(path).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
