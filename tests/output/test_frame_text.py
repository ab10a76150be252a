import io

import numpy as np
import pandas as pd

from mlcli.output.frame_text import frame_csv


def test_every_kind_of_column_reads_back_as_pandas_own_csv_does():
    frame = pd.DataFrame(
        {
            "exact": [0.1 + 0.2, np.nan, 1e-300],
            "whole": [2**62, -1, 0],
            "huge": [np.inf, 1.5, np.nan],
            "nullable": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            'say "a, b"': ["=1+1", None, 'é,"\n'],
            "blank": [None] * 3,
            "kind": pd.Categorical(["b", None, "a"]),
            "day": pd.to_datetime(["2020-01-01", None, "2020-01-03"]),
            "hour": pd.to_datetime(["2020-01-01 00:00", "2020-01-01 06:30", None], utc=True),
            7: ["01", "1", "1.0"],
        }
    )
    frame = pd.concat([frame, frame["whole"]], axis=1)
    ours, theirs = (
        pd.read_csv(io.BytesIO(text), header=None, dtype=str, keep_default_na=False)
        for text in (b"".join(frame_csv(frame)), frame.to_csv(index=False).encode())
    )
    pd.testing.assert_frame_equal(ours, theirs)
