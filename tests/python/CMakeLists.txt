set(pytest ${Python_EXECUTABLE} -m pytest --quiet)
set(with_package PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1)

add_test(NAME python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT "${with_package}")

add_test(NAME python-simulated-cuda COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/test_cuda.py)
set_tests_properties(python-simulated-cuda PROPERTIES
                     ENVIRONMENT "${with_package};${with_simulated_cuda}")
