"""Banking77 (Casanueva et al. 2020, CC BY 4.0): questions to a bank, as a zero-shot task."""

from pathlib import Path

import numpy as np
import pandas as pd

ORIGIN = (
    "https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/"
    "57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/"
)
#: The SHA-256 of each of the makers' files.
CHECKSUMS = {
    "train.csv": "b06e26ac675513959a63135f11b94ea7786ed02da65db93a5650d8838cbc664b",
    "test.csv": "d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d",
}
CREDIT = "Banking77 (Casanueva et al. 2020, PolyAI, CC BY 4.0). The split of the classes is bzsl's."

_ROLES = ("seen", "validation", "seen", "unseen")  # in turn, down the sorted class names


def write_tables(downloads: Path, folder: Path) -> None:
    """Make samples.csv and attributes.csv of the makers' two files.

    The unseen classes' training rows are left out, so that the test rows are the makers' own.
    """
    parts = [
        pd.read_csv(downloads / f"{split}.csv", dtype=str, keep_default_na=False).assign(
            split=split
        )
        for split in ("train", "test")
    ]
    samples = pd.concat(parts).rename(columns={"category": "class"})
    classes = sorted(set(samples["class"]))
    roles = pd.Series(np.resize(_ROLES, len(classes)), pd.Index(classes, name="class"), name="role")
    is_kept = (samples["split"] == "test") | (samples["class"].map(roles) != "unseen")
    kept = samples.loc[is_kept.to_numpy(), ["class", "split", "text"]]
    kept.to_csv(folder / "samples.csv", index=False, lineterminator="\n")
    roles.to_csv(folder / "attributes.csv", lineterminator="\n")
