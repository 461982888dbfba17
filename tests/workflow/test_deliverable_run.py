"""The setting `deliverable` reaches every plan of a run."""

from tests.support.workflow import Workflow


def test_turning_the_limits_on_plans_again_within_them(tmp_path, real_patients):
    data = {"source": "openkbp", "path": str(real_patients("pt_249"))}
    workflow = Workflow(tmp_path, data=data, patients=["pt_249"], systems=["controller"], tracks=[])

    def largest_spg():
        workflow.run("results/test/tables/attempts.parquet")
        return workflow.table("attempts").spg.max()

    assert largest_spg() > 65
    workflow.config["deliverable"] = True
    assert 0 < largest_spg() <= 65
