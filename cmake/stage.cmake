# Run by install.cmake's rules: writes the manual pages and the units into ${staging}.
file(MAKE_DIRECTORY ${staging}/man1)
execute_process(COMMAND ${emulator} ${built} --manuals ${staging}/man1 RESULT_VARIABLE failure)
if(failure)
  message(FATAL_ERROR "${built} cannot write the manual pages: ${failure}")
endif()

file(READ ${units}/sandbox.conf sandbox)
foreach(unit earshot-aggregator.service earshot-node@.service)
  configure_file(${units}/${unit}.in ${staging}/system/${unit} @ONLY)
endforeach()
