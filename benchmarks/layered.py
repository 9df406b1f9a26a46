"""Shallow against layered on NCBI and BioCreative VIII, as in the paper's table 5."""

import shallowcode
from benchmarks.data import f1_with_interval, parser_for, percent, print_header, print_row, scratch

if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    corpora = {
        "NCBI test": (data.ncbi_train, data.ncbi_dev, data.ncbi_test, data.medic),
        "BioCreative VIII dev": (data.biocreative_train, None, data.biocreative_dev, "hpo"),
    }
    print_header("Corpus", "Model", "Precision", "Recall", "Concepts F1", "Strict mentions F1", "Discontinuous F1")
    for name, (train, dev, gold, kb) in corpora.items():
        with scratch() as folder:
            shallowcode.train_layered(train, kb=kb, out=folder / "layered")
            shallowcode.train(train, dev=dev, kb=kb, out=folder / "shallow")
            found = shallowcode.compare(gold, [folder / "layered", folder / "shallow"])
        for figures in found["models"]:
            rates = (percent(figures["concepts"][key]) for key in ("precision", "recall"))
            split = percent(figures["discontinuous"]["f1"]) if "discontinuous" in figures else ""
            print_row(
                name,
                figures["name"],
                *rates,
                *(f1_with_interval(figures, key) for key in ("concepts", "mentions")),
                split,
            )
        leads = {difference["measure"]: difference for difference in found["differences"]}
        bounds = (" to ".join(map(percent, leads[key]["interval"])) for key in ("concepts", "mentions"))
        print_row(name, "shallow's lead, paired", "", "", *bounds, "")
