"""Keep a database and a backup of this release, which every later release must open.

Run `python -m tests.service.formats.make` for each release that changes a stored format.
"""

import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

from palmary_models.matching.model import FEWEST_PALMS
from tests.service.harness import Deployment, ok, png

SECRET = {"PALMARY_SECRET_KEY": "these palms are synthetic"}


def main():
    kept = Path(__file__).with_name(version("palmary"))
    kept.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, Deployment(Path(folder), SECRET) as deployment:
        server = deployment.serve()
        api = server.api
        fields = {"hand": "left", "metadata": '{"floor": 3}', "expires_at": "2999-01-01T00:00:00Z"}
        ok(api.enrol("Zoë/1", 1, (0, 1), headers={"idempotency-key": "1"}, **fields), 201)
        ok(api.enrol("bo", 2, device="gate"), 201)
        ok(api.enrol("erased", 3), 201)
        ok(api.subject("DELETE", "erased"), 204)
        (kept / "door.txt").write_text(api.new_key("identify", galleries=["default"])[0].key)
        api.retrain()
        deployment.run("backup", kept / "backup.palmary")
        # A trained model takes two megabytes, so only the database keeps one.
        trained = api.new_gallery(name="trained")
        for palm in range(FEWEST_PALMS):
            ok(trained.enrol(str(palm), palm), 201)
        trained.retrain()
        server.stop()
        deployment.sql("VACUUM")
        shutil.copy(deployment.data / "palmary.db", kept / "database.sqlite")
    (kept / "probe.png").write_bytes(png(1, 2))


if __name__ == "__main__":
    main()
