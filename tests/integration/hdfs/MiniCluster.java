import java.io.File;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.log4j.Level;
import org.apache.log4j.LogManager;

/**
 * Usage: MiniCluster WORK_DIRECTORY HTTP_PORT LOGS. Runs HDFS on loopback with a copy of LOGS as
 * /logs, creates WORK_DIRECTORY/ready, and goes on until it is killed.
 */
public class MiniCluster {
    public static void main(String[] args) throws Exception {
        Configuration configuration = new Configuration();
        configuration.set("hadoop.tmp.dir", args[0]);
        configuration.set("dfs.blocksize", "1m"); // so that the longer logs span blocks
        // Otherwise closing each file waits for a block report.
        configuration.set("dfs.namenode.file.close.num-committed-allowed", "1");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(configuration, new File(args[0], "dfs"))
                .nameNodeHttpPort(Integer.parseInt(args[1]))
                .build();
        cluster.waitActive();
        LogManager.getRootLogger().setLevel(Level.WARN);
        cluster.getFileSystem().copyFromLocalFile(new Path(args[2]), new Path("/logs"));
        cluster.triggerBlockReports();
        Files.createFile(Paths.get(args[0], "ready"));
        Thread.currentThread().join();
    }
}
