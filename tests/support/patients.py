"""Patients written in the public data sets' form, and a loopback server for their zips."""

import re
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from scipy import sparse

from graybench.planning.cases.folder import anatomy_from_files
from graybench.planning.cases.patient_files import files_in_folder
from graybench.planning.cases.phantom import make_phantom
from graybench.planning.cases.structures import OPENKBP_NAMES

OPT_LAYOUT = "open-kbp-opt-data/reference-plans"
N_GRID_VOXELS = 128**3


def write_table(path, indices, values=None):
    cells = [""] * len(indices) if values is None else [repr(float(value)) for value in values]
    path.write_text(",data\n" + "".join(f"{i},{c}\n" for i, c in zip(indices, cells, strict=True)))


def on_whole_grid(case):
    entries = case.influence.tocoo()
    return sparse.coo_matrix(
        (entries.data.astype(np.float64), (case.voxels[entries.row], entries.col)),
        shape=(N_GRID_VOXELS, entries.shape[1]),
    )


def write_patient(folder, case, *, matrix=False):
    """Write a phantom as OpenKBP does or, with its matrix, as OpenKBP-Opt does."""
    folder = Path(folder)
    folder.mkdir(parents=True)
    write_table(folder / "possible_dose_mask.csv", case.voxels)
    write_table(folder / "dose.csv", case.voxels, case.reference_dose)
    ct = np.interp(case.density, [1, 2.5], [1024, 4095])
    write_table(folder / "ct.csv", case.voxels, ct)
    np.savetxt(folder / "voxel_dimensions.csv", case.voxel_mm)
    for name, stem in OPENKBP_NAMES.items():
        if structure := case.structures.get(name):
            outside = np.arange(structure.n_outside)  # the grid's corner is in no phantom
            write_table(folder / f"{stem}.csv", [*outside, *case.voxels[structure.rows]])
    if matrix:
        sparse.save_npz(folder / "dij.npz", on_whole_grid(case), compressed=False)
        lines = [f"{row},{column},{beam + 1}\n" for beam, row, column in case.beamlets]
        (folder / "beamlet_indices.csv").write_text("row,column,angle\n" + "".join(lines))
    return folder


def write_cohort(folder, numbers, *, matrix=False):
    for number in numbers:
        write_patient(Path(folder, f"pt_{number}"), make_phantom(number), matrix=matrix)
    return Path(folder)


def zip_folder(folder, path, compression=zipfile.ZIP_DEFLATED):
    """Zip what is in a folder, with the zip64 headers that a 10 GB archive has."""
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for file in sorted(Path(folder).rglob("*")):
            name = file.relative_to(folder).as_posix()
            if file.is_dir():
                archive.mkdir(name)
                continue
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(file.read_bytes())
    return Path(path)


@dataclass
class Host:
    """How the server behaves, which a test may change between requests, and what it saw."""

    content: bytes
    status: int = 200
    etag: str | None = '"first"'
    honours_ranges: bool = True
    honours_if_range: bool = True
    chunked: bool = False  # with no Content-Length, as when a zip is made on request
    cuts: list[int] = field(default_factory=list)  # per reply, the bytes sent before hanging up
    starts: list[int] = field(default_factory=list)  # per reply, its first byte's offset
    url: str = ""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        host = self.server.host
        self.close_connection = True
        if self.path != "/file":  # both real hosts redirect
            self._send_headers(302, {"Location": "/file", "Content-Length": 0})
            return
        asked = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        unchanged = self.headers.get("If-Range") == host.etag or not host.honours_if_range
        start = int(asked[1]) if asked and host.honours_ranges and unchanged else 0
        host.starts.append(start)
        body, size = host.content[start:], len(host.content)
        self._send_headers(
            host.status if host.status != 200 or not start else 206 if body else 416,
            {
                "ETag": host.etag,
                "Content-Range": f"bytes {start}-{size - 1}/{size}" if start and body else None,
                "Content-Length": None if host.chunked else len(body),
                "Transfer-Encoding": "chunked" if host.chunked else None,
            },
        )
        if host.chunked:
            body = b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)
        try:
            self.wfile.write(body[: host.cuts.pop(0)] if host.cuts else body)
        except ConnectionError:
            return  # the client has seen enough

    def _send_headers(self, status, headers):
        self.send_response(status)
        for name, value in {**headers, "Connection": "close"}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def serve(content, **behaviour):
    """Serve bytes on loopback; yields the Host, whose `url` leads to them."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.host = Host(content, url=f"http://127.0.0.1:{server.server_port}/share", **behaviour)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server.host
        finally:
            server.shutdown()


def assert_same_anatomy(found, expected):
    assert found.voxel_mm == expected.voxel_mm
    np.testing.assert_array_equal(found.voxels, expected.voxels)
    np.testing.assert_array_equal(found.reference_dose, expected.reference_dose)
    assert list(found.structures) == list(expected.structures)
    for name, structure in expected.structures.items():
        np.testing.assert_array_equal(found.structures[name].rows, structure.rows)
        assert found.structures[name].n_outside == structure.n_outside
        assert found.structures[name].prescription_gy == structure.prescription_gy


def assert_same_case(found, expected):
    assert_same_anatomy(found, expected)
    np.testing.assert_array_equal(found.beamlets, expected.beamlets)
    assert (found.influence != expected.influence).nnz == 0


def read_anatomy(folder):
    source = "openkbp_opt" if (folder / "dij.npz").exists() else "openkbp"
    return anatomy_from_files(files_in_folder(folder), source)
