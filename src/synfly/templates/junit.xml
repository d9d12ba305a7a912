<?xml version="1.0" encoding="utf-8"?>
<testsuite name="synfly fly" tests="{{ campaign.verdicts|length }}" failures="{{ summary.crashes + summary.timeouts + summary.stuck }}" errors="0">
{%- for run in campaign.verdicts %}
  <testcase classname="{{ campaign.course.world.name }}" name="seed {{ run.seed }}" time="{{ run.duration_s }}">
    {%- if run.outcome != "goal" %}<failure type="{{ run.outcome }}" message="{{ run.outcome }} after {{ run.distance_m }} m"/>{% endif -%}
  </testcase>
{%- endfor %}
</testsuite>
