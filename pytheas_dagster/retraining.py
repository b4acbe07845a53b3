"""A job that learns from reviewers' decisions."""

import dagster as dg

from pytheas_dagster.project import Project


def retrain_job(project: Project) -> dg.JobDefinition:
    @dg.op(name=f"{project.name}_learn", out=dg.Out(dg.Nothing), required_resource_keys={project.name})
    def learn(context: dg.OpExecutionContext) -> dg.Output[None]:
        # Every step of every run loads the definitions, and only this one needs the training code.
        from pytheas_core.pipeline.decisions import retrain

        with project.workspace(context) as workspace:
            verdict = retrain(workspace, progress=context.log.info)
        context.log.info(verdict.reason)
        return dg.Output(
            None, metadata={name: getattr(verdict, name) for name in ("takes_over", "reason", "learned_from")}
        )

    @dg.job(name=f"{project.name}_retrain", executor_def=dg.in_process_executor)
    def job() -> None:
        """Trains on the reviews. The new model takes over only if it is no worse on decisions kept aside."""
        learn()

    return job
