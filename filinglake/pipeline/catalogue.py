"""Which input stands for each filing, and what became of all the others."""

from filinglake.pipeline.plan import Plan

# One row for each input that has a file behind it and is still the one at its location.
# New bytes at a location supersede the old only if both turn out to be the same report.
_STANDING = """
    SELECT * FROM (
        SELECT i.input_id, i.name, i.filing_id, i.content_hash, i.input_hash, i.size,
               i.overrides, i.added, o.outcome, o.recipe AS outcome_recipe,
               ROW_NUMBER() OVER (
                   PARTITION BY i.location, COALESCE(o.report, i.input_hash)
                   ORDER BY i.added DESC
               ) AS age
        FROM inputs i LEFT JOIN outcomes o ON i.input_hash = o.input_hash
        WHERE i.refusal IS NULL
    ) ranked WHERE age = 1"""


def wanted(plan: Plan) -> str:
    """SQL for the one input that each filing should be read from.

    The same bytes keep the name that they first came under. Among different bytes with one
    accession number the newest win, unless they can't be read.
    """
    return f"""
        SELECT * FROM (
            SELECT firsts.*, ROW_NUMBER() OVER (
                PARTITION BY filing_id ORDER BY described DESC, added DESC
            ) AS choice
            FROM (
                SELECT standing.*,
                       overrides IS NOT NULL AND filing_id = content_hash AS described,
                       ROW_NUMBER() OVER (PARTITION BY input_hash ORDER BY added) AS arrival
                FROM ({_STANDING}) standing
                LEFT ANTI JOIN removals ON standing.filing_id = removals.filing_id
                WHERE outcome IS NULL OR outcome = 'parsed'
                   OR outcome_recipe <> '{plan.limits_recipe}'
            ) firsts WHERE arrival = 1
        ) chosen WHERE choice = 1"""


# A file that was put right, or taken out with `remove`, is no longer a problem.
IN_QUARANTINE = """
    SELECT latest.input_id, latest.location, latest.name, latest.filing_id,
           COALESCE(latest.reason, o.reason) AS reason
    FROM (
        SELECT inputs.*, ROW_NUMBER() OVER (PARTITION BY location ORDER BY added DESC) AS age
        FROM inputs
    ) latest
    LEFT JOIN outcomes o ON latest.input_hash = o.input_hash
    LEFT ANTI JOIN removals ON latest.filing_id = removals.filing_id
    WHERE latest.age = 1 AND COALESCE(latest.refusal, o.outcome) = 'quarantined'"""


def fates(plan: Plan) -> str:
    """SQL for each input's `fate`. A `lost` one would be a fault of the pipeline."""
    return f"""
        SELECT i.input_id, i.input_hash, i.name, CASE
            WHEN q.input_id IS NOT NULL THEN 'quarantined'
            WHEN r.filing_id IS NOT NULL THEN 'removed'
            WHEN w.input_id = i.input_id AND f.input_hash = i.input_hash THEN 'indexed'
            WHEN COALESCE(i.refusal, o.outcome) = 'skipped' THEN 'skipped'
            WHEN w.input_id = i.input_id THEN 'pending'
            WHEN s.input_id IS NULL THEN 'superseded'
            WHEN o.outcome = 'quarantined' AND s.added < last.added THEN 'superseded'
            WHEN o.outcome = 'quarantined' THEN 'lost'
            WHEN w.filing_id IS NOT NULL THEN 'alias'
            ELSE 'lost' END AS fate
        FROM inputs i
        JOIN (SELECT location, MAX(added) AS added FROM inputs GROUP BY location) last
            ON i.location = last.location
        LEFT JOIN outcomes o ON i.input_hash = o.input_hash
        LEFT JOIN quarantine q ON i.input_id = q.input_id
        LEFT JOIN removals r ON i.filing_id = r.filing_id
        LEFT JOIN filings f ON i.filing_id = f.filing_id
        LEFT JOIN ({_STANDING}) s ON i.input_id = s.input_id
        LEFT JOIN ({wanted(plan)}) w ON i.filing_id = w.filing_id"""
