/** The C and POSIX functions that projects most often write a stand-in or a namesake for. */
export const SYSTEM_FUNCTIONS: ReadonlySet<string> = new Set(
  `abort accept access asprintf atexit atoi basename bcopy bind bsearch bzero calloc chdir chmod
  clock_gettime close closedir connect dirname dlclose dlerror dlopen dlsym dup dup2 epoll_create
  epoll_create1 epoll_ctl epoll_pwait epoll_wait exit explicit_bzero fclose fcntl fdopen fflush
  fgets flock fnmatch fopen fork fprintf fputs fread free freeaddrinfo fseek fstat fsync ftruncate
  fwrite getaddrinfo getcwd getdelim getenv getline getopt getopt_long getpagesize getpid
  getrandom getrusage gettimeofday glob gmtime_r inet_aton inet_ntop inet_pton ioctl isatty kill
  link listen localtime_r lseek lstat malloc memchr memcmp memcpy memmem memmove memrchr memset
  mkdir mkdtemp mkstemp mmap munmap nanosleep open opendir perror pipe poll posix_memalign pread
  printf pthread_cond_broadcast pthread_cond_destroy pthread_cond_init pthread_cond_signal
  pthread_cond_wait pthread_create pthread_getspecific pthread_key_create pthread_setspecific
  pthread_join pthread_mutex_destroy pthread_mutex_init pthread_mutex_lock pthread_mutex_unlock
  pthread_once pthread_self puts pwrite qsort rand read readdir readlink readv realloc
  reallocarray realpath recv remove rename rmdir scandir select sem_destroy sem_init sem_post
  sem_trywait sem_wait send setenv sigaction signal sleep snprintf socket socketpair sprintf stat
  stpcpy strcasecmp strcasestr strcat strchr strcmp strcpy strdup strerror strerror_r strftime
  strlen strncasecmp strncmp strncpy strndup strnlen strptime strrchr strsep strstr strtod
  strtok_r strtol strtoll strtoul strtoull symlink sysconf time timegm uname unlink unsetenv
  usleep vasprintf vfprintf vsnprintf waitpid write writev`.split(/\s+/),
);
