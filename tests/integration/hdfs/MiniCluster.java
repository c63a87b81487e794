import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Usage: MiniCluster WORK_DIRECTORY HTTP_PORT LOGS. Runs HDFS on loopback with a copy of LOGS as
 * /logs, creates WORK_DIRECTORY/ready, and goes on until it is killed.
 */
public class MiniCluster {
    public static void main(String[] args) throws Exception {
        LogManager.getRootLogger().setLevel(Level.WARN);
        Configuration configuration = new Configuration();
        configuration.set("hadoop.tmp.dir", args[0]);
        configuration.set("dfs.blocksize", "1m");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration, new File(args[0], "dfs"))
                .nameNodeHttpPort(Integer.parseInt(args[1]))
                .build();
        cluster.waitActive();
        copy(Paths.get(args[2]), cluster.getFileSystem());
        Files.createFile(Paths.get(args[0], "ready"));
        Thread.currentThread().join();
    }

    /** Many at a time, since closing a file mostly waits for the data node's report. */
    private static void copy(Path root, FileSystem hdfs) throws Exception {
        List<Callable<Long>> copies = new ArrayList<>();
        Files.walk(root).filter(Files::isRegularFile).forEach(file -> copies.add(() -> {
            String target = "/logs/" + root.relativize(file);
            try (OutputStream out = hdfs.create(new org.apache.hadoop.fs.Path(target))) {
                return Files.copy(file, out);
            }
        }));
        ExecutorService pool = Executors.newFixedThreadPool(32);
        try {
            for (Future<Long> copy : pool.invokeAll(copies)) {
                copy.get();
            }
        } finally {
            pool.shutdown();
        }
    }
}
