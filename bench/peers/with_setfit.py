"""Trains SetFit on a folder's train.csv, and prints its accuracy on test.csv. Usage: with_setfit.py FOLDER"""
import csv, json, sys, tempfile, time
from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments


def read(name):
    with open(f"{sys.argv[1]}/{name}.csv", encoding="utf8") as file:
        return list(csv.DictReader(file))


train, test = read("train"), read("test")
model = SetFitModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
# The default is every pair of rows, which takes hours with hundreds of rows. Its paper draws 20 rounds of pairs.
rounds = 20 if len(train) > 100 else None
arguments = TrainingArguments(
    output_dir=tempfile.mkdtemp(), num_iterations=rounds, save_strategy="no", report_to="none", show_progress_bar=False
)
start = time.time()
Trainer(model=model, args=arguments, train_dataset=Dataset.from_list(train)).train()
seconds = time.time() - start
predicted = model.predict([row["text"] for row in test])
right = sum(label == row["label"] for label, row in zip(predicted, test))
print(json.dumps({"accuracy": right / len(test), "seconds": seconds}))
