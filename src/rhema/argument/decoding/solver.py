"""Solve a program under a schema with HiGHS."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np

from rhema.argument.decoding.program import ConstraintRow, Program
from rhema.argument.decoding.schema import Schema
from rhema.errors import RhemaError

_STATUS = highspy.HighsModelStatus
_OPTIONS: dict[str, bool | float | str] = {
    "output_flag": False,
    "threads": 1,  # Callers spread essays over the cores.
    "mip_rel_gap": 0.0,
    # The relaxation is so tight that these aids cost more time than they save.
    "presolve": "off",
    "mip_allow_restart": False,
    "mip_detect_symmetry": False,
    "mip_heuristic_run_rens": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_feasibility_jump": False,
}


def solve(program: Program, schema: Schema, time_limit: float) -> set[int]:
    """Return the variables that are 1 in the best graph, or in the best one found within the time limit.

    HiGHS fixes its thread count at the first run in each thread, and refuses runs with another count. A new
    thread keeps this run and the caller's own runs apart.
    """
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(_solve_in_thread, program, schema, time_limit).result()


def _solve_in_thread(program: Program, schema: Schema, time_limit: float) -> set[int]:
    """The linear relaxation is solved first: it usually has an integral solution, which is the optimum."""
    deadline = time.monotonic() + time_limit
    variable_count = len(program.gains)
    if not variable_count:
        return set()
    highs = _create_model(program)
    _add_rows(highs, list(schema.rows(program)))
    added: set[ConstraintRow] = set()
    attempts = [[0.0] * variable_count]
    is_relaxed = True
    while (remaining_seconds := deadline - time.monotonic()) > 0:
        # HiGHS holds a linear program to the time of all its runs, and an integer one to this run's.
        highs.setOptionValue("time_limit", remaining_seconds + (highs.getRunTime() if is_relaxed else 0))
        highs.run()
        status = highs.getModelStatus()
        if status not in (_STATUS.kOptimal, _STATUS.kTimeLimit):
            raise RhemaError(
                "essay_model.infeasible_schema", status=highs.modelStatusToString(status).lower()
            )
        if highs.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
            break
        values = highs.getSolution().col_value
        attempts.append(values)
        cuts = [row for row in schema.cuts(program, values) if row not in added] if schema.cuts else []
        is_integral = not is_relaxed or all(abs(value - round(value)) < 1e-6 for value in values)
        if is_integral and not cuts and (status == _STATUS.kOptimal or not schema.repair):
            return {v for v, value in enumerate(values) if value > 0.5}
        if status == _STATUS.kTimeLimit:
            break
        if cuts:
            added.update(cuts)
            _add_rows(highs, cuts)
        else:
            is_relaxed = False
            highs.changeColsIntegrality(
                variable_count, np.arange(variable_count, dtype=np.int32), np.ones(variable_count, np.uint8)
            )
    if not schema.repair:
        raise RhemaError("essay_model.decoder_timeout", time_limit=time_limit)
    return max(
        (schema.repair(program, values) for values in [attempts[0], *attempts[1:][-3:]]),
        key=program.compute_objective,
    )


def _create_model(program: Program) -> highspy.Highs:
    highs = highspy.Highs()
    for name, value in _OPTIONS.items():
        highs.setOptionValue(name, value)
    variable_count = len(program.gains)
    highs.addVars(variable_count, np.zeros(variable_count), np.ones(variable_count))
    highs.changeColsCost(variable_count, np.arange(variable_count, dtype=np.int32), -np.array(program.gains))
    return highs


def _add_rows(highs: highspy.Highs, rows: Sequence[ConstraintRow]) -> None:
    starts: list[int] = []
    columns: list[int] = []
    signs: list[float] = []
    for row in rows:
        starts.append(len(columns))
        columns += row.plus + row.minus
        signs += [1.0] * len(row.plus) + [-1.0] * len(row.minus)
    status = highs.addRows(
        len(rows),
        np.array([row.lower for row in rows], float),
        np.array([row.upper for row in rows], float),
        len(columns),
        np.array(starts, np.int32),
        np.array(columns, np.int32),
        np.array(signs),
    )
    if status == highspy.HighsStatus.kError:
        raise ValueError("a schema's row names a variable twice, or one that does not exist")
