"""Reading back what the wandb library wrote offline."""

import json
import struct
from types import SimpleNamespace

from wandb.proto.wandb_internal_pb2 import Record


def wandb_records(path):
    """A .wandb file is a LevelDB log: blocks of 32 KiB, in chunks that have 7 bytes of header."""
    content, place, record = path.read_bytes(), 7, b""
    while place + 7 <= len(content):
        if (room := -place % 2**15) < 7:
            place += room
        size, kind = struct.unpack_from("<4xHB", content, place)
        record += content[place + 7 : place + 7 + size]
        place += 7 + size
        if kind in (1, 4):  # a whole record, or its last chunk
            yield Record.FromString(record)
            record = b""


def wandb_runs(folder):
    """Each offline run under the folder, with its header, its config and its rows."""
    for path in sorted(folder.rglob("offline-run-*/*.wandb")):
        records = list(wandb_records(path))
        (header,) = (record.run for record in records if record.HasField("run"))
        rows = [_values(record.history.item) for record in records if record.HasField("history")]
        config = _values(header.config.update)
        yield SimpleNamespace(header=header, config=config, rows=rows, records=records)


def _values(items):
    return {"/".join(item.nested_key) or item.key: json.loads(item.value_json) for item in items}
