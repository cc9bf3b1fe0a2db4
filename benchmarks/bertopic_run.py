"""The peer's whole run: `python bertopic_run.py FILE.csv K`, in an environment that has BERTopic."""

import csv
import sys

from bertopic import BERTopic
from sklearn.cluster import KMeans

csv.field_size_limit(sys.maxsize)
with open(sys.argv[1], encoding="utf-8", newline="") as file:  # noqa: PTH123
    texts = [row["text"] for row in csv.DictReader(file)]
model = BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2", hdbscan_model=KMeans(int(sys.argv[2])))
topics, _ = model.fit_transform(texts)
print(len(set(topics)), "topics")
