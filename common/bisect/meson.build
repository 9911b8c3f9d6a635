core_sources += files('answer.c', 'bisection.c', 'candidates.c', 'finding.c', 'history.c')
