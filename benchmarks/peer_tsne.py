"""The t-SNE script of a user of openTSNE or scikit-learn, at its defaults and on all cores.

python peer_tsne.py LIBRARY FILE TARGET MAP.csv
"""

import sys

import pandas as pd

library, file, target, out = sys.argv[1:]
X = pd.read_csv(file).drop(columns=target).to_numpy(float)
if library == "openTSNE":
    from openTSNE import TSNE

    embedding = TSNE(n_jobs=-1, random_state=0).fit(X)
else:
    from sklearn.manifold import TSNE

    embedding = TSNE(n_jobs=-1, random_state=0).fit_transform(X)
pd.DataFrame(embedding, columns=["pc1", "pc2"]).to_csv(out, index=False, float_format="%.7g")
print("null")  # maps are scored afterwards, off the clock
