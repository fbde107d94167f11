<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="jest tests" tests="3" failures="0" errors="0" time="0.261">
  <testsuite name="undefined" errors="0" failures="0" skipped="0" timestamp="2027-01-02T14:03:17" time="0.15" tests="2">
    <testcase classname=" adds" name=" adds" time="0.001">
    </testcase>
    <testcase classname=" some day" name=" some day" time="0">
    </testcase>
    <testcase classname=" fast" name=" fast" time="0">
    </testcase>
  </testsuite>
  <testsuite name="undefined" errors="0" failures="0" skipped="1" timestamp="2027-01-02T14:03:17" time="0.035" tests="1">
    <testcase classname=" later" name=" later" time="0">
      <skipped/>
    </testcase>
    <testcase classname=" some day" name=" some day" time="0">
    </testcase>
  </testsuite>
</testsuites>