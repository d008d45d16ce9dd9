from spark_jobs.submit import FOLDER

print(FOLDER)
