"""The peer's whole run: `python bertopic_run.py FILE.csv K`, in an environment that has BERTopic."""

import csv
import sys
from pathlib import Path

from bertopic import BERTopic
from sklearn.cluster import KMeans

source, count = Path(sys.argv[1]), int(sys.argv[2])
csv.field_size_limit(sys.maxsize)
with source.open(encoding="utf-8", newline="") as file:
    texts = [row["text"] for row in csv.DictReader(file)]
model = BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2", hdbscan_model=KMeans(count))
topics, _ = model.fit_transform(texts)
print(len(set(topics)), "topics")
